// Chooses the view from the address, and watches the knowledge base for change.

import { get, showError } from "./api.js";
import { browse } from "./browse.js";
import { drawCrawl } from "./crawl.js";
import { $, counted, fill, h } from "./dom.js";
import { read, useModel } from "./read.js";
import { relate } from "./relate.js";

const views = { read, browse, relate, crawl: () => {} };
let build, unreachable;

function show() {
  const asked = location.hash.slice(1).split("/")[0];
  const name = Object.hasOwn(views, asked) ? asked : "read";
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#${name}`;
    link.ariaCurrent = current ? "page" : null;
    $(link.hash.slice(1)).hidden = !current;
  }
  showError(null);
  views[name]();
}

function drawStatus(status) {
  const { name, index, credit } = status;
  document.title = `${name} · odpkit`;
  fill($("summary"), h("b", name), " · ", index ? counted(index.concepts, "concept") : "no index yet");
  $("credit").hidden = !credit;
  if (credit && !$("credit").firstChild) {
    const licence = { href: "https://curlie.org/docs/en/license.html", rel: "noreferrer" };
    fill($("credit"), credit, " ", h("a", licence, "CC BY 3.0"));
  }
  useModel(Boolean(status.labels));
  drawCrawl(status);
  if (unreachable || index?.build_id !== build) show();
  [build, unreachable] = [index?.build_id, false];
}

async function watch() {
  const start = performance.now();
  try {
    if (!document.hidden) drawStatus(await get("status"));
  } catch (error) {
    unreachable = true;
    showError(error);
  }
  // Counting a huge catalog takes a while, so leave most of the time to the crawl.
  setTimeout(watch, Math.max(1500, 10 * (performance.now() - start)));
}

addEventListener("hashchange", show);
show();
watch();
