// The Relate view: two texts, and the concepts that they share.

import { post, refresher } from "./api.js";
import { $, bar, card, fill, h, rankedConcept } from "./dom.js";

export const relate = refresher(
  () => {
    const pair = [$("first").value, $("second").value];
    return pair.every((text) => text.trim()) && post("relate", { pairs: [pair] });
  },
  (answer) => {
    if (!answer) return fill($("relation"), h("p.empty", "Two texts can be related without a word in common."));
    const [{ score, shared }] = answer.results;
    const lines = shared.map((each) => rankedConcept(each, shared[0].score));
    fill(
      $("relation"),
      card("Relatedness, from 0 to 1", h("p.figure", score.toFixed(3)), bar(score)),
      card("Shared concepts", lines.length ? h("ol.ranking", lines) : h("p.empty", "None.")),
    );
  },
);

for (const id of ["first", "second"]) $(id).addEventListener("input", relate);
