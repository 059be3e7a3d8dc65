// The Read view: a text's category, labels and concepts.

import { post } from "./api.js";
import { showConcepts } from "./concepts.js";
import { $, bar, caption, card, conceptLink, h, nameOf, percent, showText } from "./dom.js";
import { panel } from "./panel.js";
import { state, update } from "./state.js";

const RUNNERS_UP = 2;
const EXAMPLE =
  "The soprano's aria rose above the violins. Outside, astronomers aimed a telescope at a faint comet. " +
  "After the final whistle, the goalkeeper was treated for a torn ligament.";
const ABSTENTIONS = {
  unknown: "No label: nothing in this text is known to the model.",
  unsure: "No label: the model is not sure enough of any.",
};
let browsable; // whether the server has a knowledge base for links to lead to

export function showRead({ name, index, model_id }) {
  showText("text", state.text);
  const text = state.text.trim() ? state.text : null;
  browsable = Boolean(name);
  $("hint").hidden = Boolean(text);
  labels(model_id ? text : null, model_id);
  showConcepts(browsable ? text : null, index?.build_id);
}

const labels = panel("labels", {
  load: (text, signal) => post("predict", { texts: [text], explain: true }, signal),
  draw({ results: [{ labels, scores, reasons, abstained }] }) {
    const figures = (label) => [h("span.score", percent(scores[label])), bar(scores[label])];
    const others = Object.keys(scores).filter((label) => !labels.includes(label) && abstained !== "unknown");
    others.sort((a, b) => scores[b] - scores[a]);
    return card(
      "Labels",
      labels.length ? caption("What the model predicts, with its confidence.") : h("p", ABSTENTIONS[abstained ?? "unsure"]),
      h(
        "ol.ranking",
        labels.map((label) => h("li", h("b", label), figures(label), reasonsFor(reasons[label]))),
        others.slice(0, RUNNERS_UP).map((label) => h("li.quiet", h("span", label), figures(label))),
      ),
    );
  },
});

function reasonsFor(reasons) {
  const concept = (name) => (browsable ? conceptLink(name, "a.chip") : h("span.chip", { title: name }, nameOf(name)));
  const groups = Map.groupBy(reasons, ({ kind }) => kind);
  const captions = { word: "Because of the words", concept: "Because of the concepts" };
  return [...groups].map(([kind, each]) =>
    h(
      "div.chips.reasons",
      h("span.caption", captions[kind] ?? "Also because of"),
      each.map(({ name }) => (kind === "concept" ? concept(name) : h("span.chip.plain", name))),
    ),
  );
}

$("text").addEventListener("input", () => update({ text: $("text").value }));
$("example").addEventListener("click", () => {
  update({ text: EXAMPLE });
  $("text").focus();
});
