// The Crawl view: how far the crawl has come, how fast it goes, and the state of the index.

import { $, bar, card, counted, fill, h, number, outcomeBadge, spaced } from "./dom.js";

const PACE_SECONDS = 60;
let samples = [];

export function drawCrawl({ topics, listings, pages, sites, bytes, index }) {
  if (!sites) return fill($("crawl"), h("p.empty", "This index stands alone, without its crawl.db."), indexCard(index));
  const outcomes = Object.entries(sites).filter(([, count]) => count);
  const total = outcomes.reduce((sum, [, count]) => sum + count, 0);
  const figures = { Topics: topics, Listings: listings, Sites: total, Pages: pages, Megabytes: Math.ceil(bytes / 1e6) };
  const row = ([outcome, count]) => h("li", outcomeBadge(outcome), bar(count / total), h("span.score", number(count)));
  const progress = total
    ? [
        h("p", h("b", `${number(total - sites.pending)} of ${counted(total, "site")} settled. `), pace(sites.pending)),
        h("progress", { max: total, value: total - sites.pending }),
        h("ul.outcomes", outcomes.map(row)),
      ]
    : h("p.empty", "No listing has a URL, so there is nothing to crawl.");
  fill(
    $("crawl"),
    h("div.figures", Object.entries(figures).map(([name, count]) => card(name, h("p.figure", number(count))))),
    card("Crawl", progress),
    indexCard(index),
  );
}

function pace(pending) {
  const now = Date.now() / 1000;
  samples = [...samples.filter((each, at) => now - each.now < PACE_SECONDS || at === samples.length - 1), { now, pending }];
  const rate = (samples[0].pending - pending) / (now - samples[0].now);
  if (!pending || !(rate > 0)) return "";
  const minutes = Math.ceil(pending / rate / 60);
  const left = minutes < 120 ? counted(minutes, "minute") : counted(Math.round(minutes / 60), "hour");
  return `Running at ${counted(Math.ceil(60 * rate), "site")} a minute; about ${left} to go.`;
}

function indexCard(index) {
  if (!index) return card("Index", h("p", "None yet. Build one with ", h("code", "odpkit index"), "."));
  const size = `${counted(index.concepts, "concept")} and ${counted(index.terms, "term")}. `;
  const state = index.stale ? ["The catalog has changed since; run ", h("code", "odpkit index"), "."] : "Up to date.";
  const leftOut = Object.entries(index.left_out).map(([reason, count]) => `${number(count)} ${spaced(reason)}`);
  return card("Index", h("p", h("b", size), state), leftOut.length && h("p.quiet", `Pages left out: ${leftOut.join(", ")}.`));
}
