// The Crawl view: what the server says of the latest crawl, of all the sites, and of the index.

import { $, bar, caption, card, counted, fill, h, number, outcomeBadge, spaced } from "./dom.js";

const STATES = {
  none: "No crawl is running.",
  running: "A crawl is running.",
  refreshing: "A refresh is running.",
  ended: "The last crawl has ended.",
  limited: "The last crawl ended at its limit.",
  stopped: "The last crawl was stopped before its end.",
  killed: "The last crawl was killed before its end. What it had fetched is kept.",
};

export function showCrawl(status) {
  const { topics, listings, pages, sites, bytes, index } = status;
  if (!sites) return replace(h("p.empty", "This is an index alone, with no listings and no crawl."), indexCard(index));
  const total = Object.values(sites).reduce((sum, count) => sum + count);
  const figures = { Topics: topics, Listings: listings, Sites: total, Pages: pages, Megabytes: Math.ceil(bytes / 1e6) };
  replace(
    total ? [crawlCard(status), sitesCard(status, total)] : card("Crawl", h("p", "No listing has a URL, so there is nothing to crawl.")),
    indexCard(index),
    h("div.figures", Object.entries(figures).map(([name, count]) => card(name, h("p.figure", number(count))))),
  );
}

// Cards that are unchanged stay, so that a command that the user is copying stays selected.
function replace(...content) {
  const [fresh, old] = [content.flat(), [...$("crawl").children]];
  if (fresh.length !== old.length) fill($("crawl"), fresh);
  else fresh.forEach((each, at) => each.isEqualNode(old[at]) || old[at].replaceWith(each));
}

function crawlCard({ crawl, reachable }) {
  if (!reachable) return card("Crawl", h("p", "Its state is unknown while the server does not answer."));
  const { state, planned, visited, sites_per_minute, seconds_left, due, next, problem, warning } = crawl;
  const pace = sites_per_minute ? `, at ${counted(Math.ceil(sites_per_minute), "site")} a minute` : "";
  const left = seconds_left === null ? "" : `; ${duration(seconds_left)} to go`;
  const advice = ["killed", "stopped"].includes(state) ? "To go on, run " : `To visit the ${counted(due, "site")} now due, run `;
  return card(
    "Crawl",
    h("p", h("b", STATES[state])),
    planned && [
      h("p", `It has visited ${number(visited)} of ${counted(planned, "site")}${pace}${left}.`),
      h("progress", { max: planned, value: visited, ariaLabel: "Sites visited" }),
    ],
    [problem, warning].map((text) => text && h("p.notice", text)),
    next && h("p", advice, h("code", next)),
  );
}

function duration(seconds) {
  if (seconds < 60) return "under a minute";
  return `about ${seconds < 7200 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour")}`;
}

function sitesCard({ sites, incomplete }, total) {
  const row = ([outcome, count]) => h("li", outcomeBadge(outcome), bar(count / total), h("span.score", number(count)));
  return card(
    "Sites",
    caption(`${number(total - sites.pending)} of ${counted(total, "site")} settled, over all crawls.`),
    h("ul.outcomes", Object.entries(sites).filter(([, count]) => count).map(row)),
    incomplete && h("p.quiet", `Done sites with pages that failed, which a later crawl completes: ${number(incomplete)}.`),
  );
}

function indexCard(index) {
  if (!index) return card("Index", h("p", "None yet. Build one with ", h("code", "odpkit index"), "."));
  const size = `${counted(index.concepts, "concept")} and ${counted(index.terms, "term")}. `;
  const state = index.stale ? ["The catalog has changed since; run ", h("code", "odpkit index"), "."] : "Up to date.";
  const leftOut = Object.entries(index.left_out).map(([reason, count]) => `${number(count)} ${spaced(reason)}`);
  return card("Index", h("p", h("b", size), state), leftOut.length && h("p.quiet", `Pages left out: ${leftOut.join(", ")}.`));
}
