// The Read view: a text's concepts and labels, with the words behind them marked.

import { post, refresher } from "./api.js";
import { $, bar, conceptLink, counted, fill, h, nameOf, rankedConcept, styled } from "./dom.js";

const HUES = [172, 32, 262, 212, 345, 95, 305, 55, 10, 192, 130, 235, 325];
const EXAMPLE =
  "The soprano's aria rose above the violins. Outside, astronomers aimed a telescope at a faint comet. " +
  "After the final whistle, the goalkeeper was treated for a torn ligament.";
let hasModel = false;

export const useModel = (value) => (hasModel = value);

export const read = refresher(
  async () => {
    const text = $("text").value;
    if (!text.trim()) return null;
    const labels = hasModel && post("predict", { texts: [text], explain: true });
    return [text, ...(await Promise.all([post("annotate", { text }), labels]))];
  },
  (answer) => {
    $("hint").hidden = Boolean(answer);
    $("reading").hidden = !answer;
    if (answer) draw(...answer);
  },
);

function draw(text, { concepts, sentences, more_sentences, stems }, labels) {
  const letters = [...text]; // the API counts code points
  const all = new Set([concepts, sentences.map((each) => each.concepts)].flat(2).map((each) => each.concept));
  const hues = new Map([...all].map((concept, rank) => [concept, HUES[rank % HUES.length]]));
  const stemsOf = ({ words }) => Object.keys(words).map((word) => stems[word]);
  const tinted = (element, { concept }) => styled(element, "--hue", hues.get(concept));

  // A word takes the colour of the concept to which it gives most.
  function owners(among) {
    const gifts = among.flatMap((found) =>
      Object.entries(found.words).map(([word, share]) => [stems[word], found, share * found.score]),
    );
    return new Map(gifts.sort((a, b) => a[2] - b[2]));
  }
  const ownersInWhole = owners(concepts);

  function sentence({ start, end, marks, concepts: own }) {
    const [pieces, ownersHere] = [[], owners(own)];
    for (const mark of marks) {
      const word = h("mark", letters.slice(mark.start, mark.end).join(""));
      word.dataset.stem = mark.stem;
      const owner = ownersHere.get(mark.stem) ?? ownersInWhole.get(mark.stem);
      pieces.push(letters.slice(start, mark.start).join(""), owner ? tinted(word, owner) : word.textContent);
      start = mark.end;
    }
    const line = h("p", { dir: "auto" }, pieces, letters.slice(start, end).join(""));
    const chip = (found) => spotlight(tinted(conceptLink(found.concept, "a.chip"), found), stemsOf(found), line);
    return h("li", line, h("div.chips", own.map(chip)));
  }

  function ranked(found) {
    const words = h("span.words", Object.keys(found.words).slice(0, 5).join(", "));
    const line = tinted(rankedConcept(found, concepts[0].score, words), found);
    return spotlight(line, stemsOf(found), $("sentences"));
  }

  const nothing = h("li.empty", "The knowledge base knows none of these words.");
  fill($("concepts"), concepts.length ? concepts.map(ranked) : nothing);
  const rest = more_sentences && h("li.quiet", `…and ${counted(more_sentences, "more sentence")}.`);
  fill($("sentences"), sentences.map(sentence), rest);
  $("prediction").hidden = !labels;
  if (labels) drawLabels(labels.results[0]);
}

// While `element` is pointed at or has the focus, only its own words stay marked within `scope`.
function spotlight(element, stems, scope) {
  const light = (on) => () => {
    scope.classList.toggle("spotlit", on);
    for (const mark of scope.querySelectorAll("mark")) {
      mark.classList.toggle("lit", on && stems.includes(mark.dataset.stem));
    }
    styled(scope, "--lit-hue", element.style.getPropertyValue("--hue"));
  };
  for (const event of ["pointerenter", "focusin"]) element.addEventListener(event, light(true));
  for (const event of ["pointerleave", "focusout"]) element.addEventListener(event, light(false));
  return element;
}

function drawLabels({ labels, scores, reasons }) {
  const reason = ({ kind, name }) =>
    kind === "concept" ? h("span.chip", { title: name }, nameOf(name)) : h("span.chip.plain", name);
  const line = (label, chosen) =>
    h(
      chosen ? "li" : "li.quiet",
      h(chosen ? "b" : "span", label),
      h("span.score", scores[label].toFixed(2)),
      bar(scores[label]),
      chosen && h("div.chips", reasons[label].map(reason)),
    );
  const others = Object.keys(scores).filter((label) => !labels.includes(label));
  others.sort((a, b) => scores[b] - scores[a]);
  const lines = [labels.map((label) => line(label, true)), others.slice(0, 2).map((label) => line(label, false))];
  fill($("labels"), labels.length ? h("ol.ranking", lines) : h("p.empty", "No label fits this text."));
}

$("text").addEventListener("input", read);
$("example").addEventListener("click", () => {
  $("text").value = EXAMPLE;
  read();
});
