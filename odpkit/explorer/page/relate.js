// The Relate view: two texts, and the concepts that they share.

import { post } from "./api.js";
import { $, bar, caption, card, conceptLink, h, percent, placeOf, showText } from "./dom.js";
import { panel } from "./panel.js";
import { state, update } from "./state.js";

const BOXES = ["first", "second"];

export function showRelate({ index }) {
  for (const box of BOXES) showText(box, state[box]);
  const pair = BOXES.map((box) => state[box]);
  const ready = pair.every((text) => text.trim());
  $("relate-hint").hidden = ready;
  relation(ready ? pair : null, index?.build_id);
}

const relation = panel("relation", {
  load: (pair, signal) => post("relate", { pairs: [pair] }, signal),
  draw({ results: [{ score, shared, known }] }) {
    const unknown = BOXES.filter((_, at) => !known[at]);
    if (unknown.length) {
      const which = unknown.length > 1 ? "either text" : `the ${unknown[0]} text`;
      return h("p.empty", `Nothing is known of ${which}: the knowledge base has none of its words.`);
    }
    const line = (each) =>
      h(
        "li",
        h("span", conceptLink(each.concept), " ", h("span.place", placeOf(each.concept))),
        h("span.score", percent(each.score / score)),
        bar(each.score / shared[0].score),
      );
    const scale = "From 0, when the texts evoke no concept in common, to 1, when they evoke the same ones equally.";
    const parts = [caption("Each one's share of the relatedness."), h("ol.ranking", shared.map(line))];
    return [
      card("Relatedness", h("p.figure", score.toFixed(3)), bar(score), caption(scale)),
      card("Shared concepts", shared.length ? parts : h("p", "None: the texts are about different things.")),
    ];
  },
});

for (const box of BOXES) $(box).addEventListener("input", () => update({ [box]: $(box).value }));
