// Shows the view that the state names, and asks the server now and then what has changed.

import { get } from "./api.js";
import { showBrowse } from "./browse.js";
import { showCrawl } from "./crawl.js";
import { $, counted, fill, h } from "./dom.js";
import { report, showErrors } from "./panel.js";
import { showRead } from "./read.js";
import { showRelate } from "./relate.js";
import { address, follow, state, update } from "./state.js";

const VIEWS = { read: showRead, browse: showBrowse, relate: showRelate, crawl: showCrawl };
const POLL = 1000; // milliseconds
let status = null; // the last answer of /api/status, and whether the server is still `reachable`

function show(how = {}) {
  if (status && !status.name && state.view !== "read") return update({ view: "read" }); // a model alone
  for (const view of Object.keys(VIEWS)) {
    Object.assign($(`to-${view}`), { href: address(view, state), ariaCurrent: view === state.view ? "page" : null });
    $(view).hidden = view !== state.view;
  }
  showErrors();
  if (status) VIEWS[state.view](status, how);
}

function describeServer({ name, index, labels, model_id, credit }) {
  document.title = `${name ?? "Model"} · odpkit`;
  const knowledge = name && [h("b", name), " · ", index ? counted(index.concepts, "concept") : "no index yet"];
  const model = labels && [name && " · ", `model ${model_id.slice(0, 8)} · ${counted(labels.length, "label")}`];
  fill($("summary"), knowledge, model);
  $("views").hidden = !name;
  $("credit").hidden = !credit;
  $("credit-text").textContent = credit;
}

async function watch() {
  const start = performance.now();
  if (!document.hidden || !status) {
    try {
      status = { ...(await get("status")), reachable: true };
      describeServer(status);
      report(document.body, null);
    } catch (error) {
      status &&= { ...status, reachable: false };
      report(document.body, error);
    }
    show();
  }
  // Counting a huge catalog takes a while, so leave most of the time to the crawl.
  setTimeout(watch, Math.min(Math.max(POLL, 5 * (performance.now() - start)), 10 * POLL));
}

follow(show);
watch();
