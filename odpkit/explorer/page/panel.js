// A part of the page that shows the server's answer to a question, and never the answer to an earlier one.

import { $, fill, h, redraw } from "./dom.js";

const TYPING = 40; // milliseconds to wait for the next key before asking
const SLOW = 250; // milliseconds after which an outdated answer gives way to a sign of work
const errors = new Map();

// `load(question, signal)` fetches an answer, and `draw(answer, question)` gives the elements that show it.
// `drawn(isNew)` runs once those are on the page, and is told whether they answer a new question.
// `working` is what stands in their place while an answer is slow to come.
//
// The result is a function `ask(question, version)`. A null question empties the panel. When only the version
// changes, as it does during a crawl, the answer stays until the fresh one comes.
export function panel(id, { load, draw, drawn, working = "Working…" }) {
  const element = $(id);
  let wanted = {}, request, shown, timer, failed;

  async function refresh(question) {
    const [{ signal }, { version }] = [(request = new AbortController()), wanted];
    await new Promise((resolve) => setTimeout(resolve, TYPING));
    const [answer, error] = await load(question, signal).then((answer) => [answer], (error) => [null, error]);
    if (signal.aborted) return;
    const [before, now] = [shown, !error && JSON.stringify(answer)];
    [request, shown, failed] = [null, now, error && !error.final];
    if (error || now !== before) finish(answer && draw(answer, question), error);
    if (answer && now !== before) drawn?.(!before);
    if (version !== wanted.version) refresh(question);
  }

  function finish(content, error) {
    timer = clearTimeout(timer);
    element.ariaBusy = null;
    redraw(element, content);
    report(element, error);
  }

  return (question, version) => {
    const before = wanted;
    wanted = { question: JSON.stringify(question), version: JSON.stringify(version) };
    if (wanted.question !== before.question) {
      request?.abort();
      request = shown = failed = null;
      if (question === null) return finish(null);
      element.ariaBusy = "true";
      timer ??= setTimeout(() => fill(element, h("p.working", { role: "status" }, working)), SLOW);
      report(element, null);
      refresh(question);
    } else if (question !== null && !request && (failed || wanted.version !== before.version)) refresh(question);
  };
}

// Record the error of a part of the page, or that it has none.
export function report(element, error) {
  if (error) errors.set(element, error.message);
  else errors.delete(element);
  showErrors();
}

// The banner has each error of the current view once.
export function showErrors() {
  const current = [...errors].filter(([element]) => !element.closest("section[hidden]"));
  const text = [...new Set(current.map(([, message]) => message))].join("\n");
  if ($("error").textContent !== text) $("error").textContent = text;
  $("error").hidden = !text;
}
