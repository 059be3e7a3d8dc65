// The concepts of a text and of its sentences, with the words behind them marked.

import { post } from "./api.js";
import { $, bar, caption, card, conceptLink, counted, fill, h, nameOf, percent, placeOf, styled } from "./dom.js";
import { panel } from "./panel.js";
import { state, update } from "./state.js";

const HUES = [172, 32, 262, 212, 345, 95, 305, 55, 10, 192, 130, 235, 325];
let reading; // the answer on the page, with each concept's hue and each passage's `marks` as elements
let painted; // the choice that the marks show

export function showConcepts(text, version) {
  annotation(text, version);
  if (!$("concepts") || $("reading").ariaBusy) $("chosen").hidden = true;
  else if (painted !== state.choice) paint();
}

const annotation = panel("reading", {
  load: (text, signal) => post("annotate", { text }, signal),
  draw,
  drawn(isNew) {
    if (!reading) return;
    paint();
    if (isNew && document.activeElement !== $("text")) reveal($("sentences"));
  },
});

function draw({ concepts, sentences, more_sentences, rest, stems, other_language }, text) {
  reading = null;
  const language = other_language && new Intl.DisplayNames("en", { type: "language" }).of(other_language);
  const warning = language && h("p.notice", `This text seems to be in ${language}, and the knowledge base is not.`);
  if (!concepts.length) {
    return [warning, h("p.empty", "Nothing is known of this text: the knowledge base has none of its words.")];
  }
  const letters = [...text]; // the API counts code points
  const all = new Set([concepts, sentences.map((each) => each.concepts)].flat(2).map((each) => each.concept));
  const hues = new Map([...all].map((concept, rank) => [concept, HUES[rank % HUES.length]]));
  reading = { concepts, stems, hues, passages: [] };

  function chooser(selector, id, concept, scope, ...content) {
    function onclick() {
      update({ choice: state.choice === concept ? "" : concept });
      reveal(scope());
    }
    return styled(h(selector, { id, value: concept, title: concept, onclick }, content), "--hue", hues.get(concept));
  }

  function passage({ start, end, marks, concepts: own = [] }, at) {
    const elements = [];
    const pieces = cut(start, end, marks).map(({ from, to, stems }) => {
      const piece = letters.slice(from, to).join("");
      if (stems.length) elements.push([h("mark", piece), stems]);
      return stems.length ? elements.at(-1)[0] : piece;
    });
    reading.passages.push({ own, marks: elements });
    const line = h("p", { dir: "auto" }, pieces);
    const chip = ({ concept }) => chooser("button.chip", `in-${at}-${concept}`, concept, () => line, nameOf(concept));
    return h("li", line, own.length && h("div.chips", own.map(chip)));
  }

  function ranked({ concept, score, words }) {
    const content = [
      h("span", h("b", nameOf(concept)), " ", h("span.place", placeOf(concept))),
      h("span.score", score.toPrecision(2)),
      bar(score / concepts[0].score),
      h("span.words", byShare(words).slice(0, 5).map(([word]) => word).join(", ")),
    ];
    return h("li", chooser("button", `all-${concept}`, concept, () => $("sentences"), content));
  }

  const note = "How close the text is to each, from 0 to 1. Choose one to see its words.";
  const more = `${counted(more_sentences, "more sentence")}, marked for the concepts of the whole text only:`;
  const passages = [sentences.map(passage), rest && [h("li.quiet", more), passage(rest)]];
  return [
    warning,
    h("aside.card", h("h2", "Concepts"), caption(note), h("ol.ranking", { id: "concepts" }, concepts.map(ranked))),
    card("Sentence by sentence", h("ol", { id: "sentences" }, passages)),
  ];
}

// A passage in pieces, each with the stems of the marks over it. In Chinese or Thai, marks overlap.
function cut(start, end, marks) {
  const cuts = [...new Set([start, end, ...marks.flatMap((mark) => [mark.start, mark.end])])].sort((a, b) => a - b);
  const pieces = new Map(cuts.slice(1).map((to, at) => [cuts[at], { from: cuts[at], to, stems: [] }]));
  for (const mark of marks) {
    for (let at = mark.start; at < mark.end; at = pieces.get(at).to) pieces.get(at).stems.push(mark.stem);
  }
  return [...pieces.values()];
}

const byShare = (words) => Object.entries(words).sort((a, b) => b[1] - a[1]);
const isChosen = ({ concept }) => concept === state.choice;

// What each stem gives to the concept, among these, to which it gives most.
function contributions(among) {
  const all = among.flatMap(({ concept, score, words }) => {
    const most = Math.max(...Object.values(words));
    const entry = ([word, share]) => [reading.stems[word], { concept, part: share * score, weight: share / most }];
    return Object.entries(words).map(entry);
  });
  return new Map(all.sort((a, b) => a[1].part - b[1].part));
}

// With a concept chosen, mark its words by their weight. With none, give each word the colour of its concept.
function paint() {
  const { concepts, passages, hues } = reading;
  const chosen = [concepts, passages.map(({ own }) => own)].flat(2).find(isChosen);
  const inWhole = contributions(chosen ? concepts.filter(isChosen) : concepts);
  for (const { own, marks } of passages) {
    const here = contributions(chosen ? own.filter(isChosen) : own);
    for (const [mark, stems] of marks) {
      const stem = stems.find((each) => here.has(each) || inWhole.has(each));
      const found = here.get(stem) ?? inWhole.get(stem);
      const weight = inWhole.size ? (inWhole.get(stem)?.weight ?? 0) : found?.weight;
      mark.className = found ? (chosen ? "lit" : "") : "plain";
      mark.style.cssText = found ? `--hue: ${hues.get(found.concept)}; --weight: ${chosen ? weight : 0}` : "";
      mark.title = found ? nameOf(found.concept) : "";
    }
  }
  for (const button of $("reading").querySelectorAll("button")) button.ariaPressed = button.value === state.choice;
  $("chosen").hidden = !chosen;
  if (chosen) describeChoice(chosen);
  painted = state.choice;
}

function describeChoice({ concept, words }) {
  const shares = byShare(words).map(([word, share]) => `${word} ${percent(share)}`).join(", ");
  const browse = fill(conceptLink(concept), `Browse ${nameOf(concept)}`);
  fill(styled($("chosen"), "--hue", reading.hues.get(concept)), browse, h("button", { onclick: unchoose }, "Show all"), h("span.words", shares));
}

function unchoose() {
  const inRanking = $(`all-${state.choice}`);
  update({ choice: "" });
  if (document.activeElement === document.body || $("chosen").contains(document.activeElement)) {
    inRanking?.focus({ preventScroll: true });
  }
}

// Bring the chosen concept's heaviest word within `scope` into view.
function reveal(scope) {
  const weight = (mark) => Number(mark.style.getPropertyValue("--weight"));
  const [heaviest] = [...scope.querySelectorAll("mark.lit")].sort((a, b) => weight(b) - weight(a));
  heaviest?.scrollIntoView({ block: "nearest" });
}

addEventListener("keydown", ({ key }) => key === "Escape" && state.view === "read" && state.choice && unchoose());
