// The Read view: a text's category, labels and concepts.

import { post } from "./api.js";
import { showConcepts } from "./concepts.js";
import { $, bar, caption, card, conceptLink, h, nameOf, percent, showText } from "./dom.js";
import { panel } from "./panel.js";
import { state, update } from "./state.js";

const RUNNERS_UP = 2;
const GUESS = 1.3; // a label that scores less than this many times an even share is a guess
const EXAMPLE =
  "The soprano's aria rose above the violins. Outside, astronomers aimed a telescope at a faint comet. " +
  "After the final whistle, the goalkeeper was treated for a torn ligament.";
const ABSTENTIONS = {
  unknown: "No label: nothing in this text is known to the model.",
  unsure: "No label: the model is not sure enough of any.",
  guess: "No label stands out: the model knows nothing in this text that tells its labels apart.",
};

export function showRead({ name, index, model_id }) {
  showText("text", state.text);
  const text = state.text.trim() ? state.text : null;
  $("hint").hidden = Boolean(text);
  category(name ? text : null, index?.build_id);
  labels(model_id ? text : null, [model_id, index?.build_id]);
  showConcepts(name ? text : null, index?.build_id);
}

const category = panel("category", {
  load: (text, signal) => post("categorize", { texts: [text] }, signal),
  working: "Finding the category. The first time, this learns the directory's topics…",
  draw({ results: [{ categories }] }, text) {
    if (/^\s*https?:\/\/\S+\s*$/i.test(text)) {
      return card("Category", h("p", "This page fetches no site. For a site's category, run ", h("code", "odpkit categorize URL"), "."));
    }
    const level = ({ topic, score }) => h("li", conceptLink(topic), h("span.score", percent(score)), bar(score));
    if (!categories.length) return card("Category", h("p", "None: no topic is likely enough."));
    const note = "Where the text belongs, and the confidence at each level. It goes only as deep as it is sure.";
    return card("Category", caption(note), h("ol.ranking.levels", categories[0].levels.map(level)));
  },
});

const labels = panel("labels", {
  load: (text, signal) => post("predict", { texts: [text], explain: true }, signal),
  draw({ results: [{ labels, scores, reasons, abstained }], browsable }) {
    const isGuess = labels.length === 1 && scores[labels[0]] * Object.keys(scores).length < GUESS;
    if (isGuess || abstained === "unknown") return card("Labels", h("p", ABSTENTIONS[abstained ?? "guess"]));
    const figures = (label) => [h("span.score", percent(scores[label])), bar(scores[label])];
    const others = Object.keys(scores).filter((label) => !labels.includes(label));
    others.sort((a, b) => scores[b] - scores[a]);
    return card(
      "Labels",
      labels.length ? caption("What the model predicts, with its confidence.") : h("p", ABSTENTIONS.unsure),
      h(
        "ol.ranking",
        labels.map((label) => h("li", h("b", label), figures(label), reasonsFor(reasons[label], browsable))),
        others.slice(0, RUNNERS_UP).map((label) => h("li.quiet", h("span", label), figures(label))),
      ),
    );
  },
});

function reasonsFor(reasons, browsable) {
  const concept = (name) =>
    browsable.includes(name) ? conceptLink(name, "a.chip") : h("span.chip.plain", { title: name }, nameOf(name));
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
