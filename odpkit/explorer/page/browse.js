// The Browse view: the concept tree, each concept's words and listings, and search.

import { get } from "./api.js";
import { $, caption, card, conceptLink, counted, h, nameOf, number, outcomeBadge, placeOf, showText, styled } from "./dom.js";
import { panel, report } from "./panel.js";
import { address, state, update } from "./state.js";

const PAGE = 50;
let arriving = false; // a link has been followed, and its concept is not yet in view
let visited = []; // the last two concepts shown

export function showBrowse({ index, sites, listings, pages, bytes, crawl }, { followedLink }) {
  const { concept, query } = state;
  showText("search", query);
  arriving ||= followedLink;
  if (concept !== visited[0]) visited = [concept, visited[0]];
  found(query.trim() || null, [index?.build_id, state.hits]);
  tree(concept, [index?.build_id, state.children]);
  listed(concept || null, [index?.build_id, state.listings, sites, listings, pages, bytes, crawl]);
  if (!$("concept").ariaBusy) bringIntoView();
}

const tree = panel("concept", {
  // A leaf is shown among its siblings, in a list that is open far enough to hold it.
  async load(concept, signal) {
    const node = await get("tree", { concept, limit: state.children }, signal).catch(unlessRefused);
    if (!node || node.total) return [node, node];
    const limit = Math.max(state.children, enoughFor(node));
    return [node, await get("tree", { concept: node.ancestors.at(-1) ?? "", limit }, signal)];
  },
  draw: ([node, parent], concept) => (node ? [trail(node), branches(node, parent), words(node)] : missing(concept)),
  drawn(isNew) {
    if (isNew && $("branches")) scrollToPlace();
    bringIntoView();
  },
});

const enoughFor = ({ position }) => PAGE * (Math.floor(position / PAGE) + 1);

// The server refuses a concept that it does not have, as after a rebuild without it.
function unlessRefused(error) {
  if (!error.final) throw error;
  return null;
}

function missing(concept) {
  const steps = concept.split("/");
  const ancestors = steps.slice(2).map((_, at) => steps.slice(0, at + 2).join("/"));
  const search = h("a", { href: address("browse", { query: nameOf(concept) }) }, "Search for its name.");
  return [trail({ concept, ancestors, position: 0 }), h("p.empty", "The current index has no such concept. ", search)];
}

function trail(node) {
  const link = (path) => conceptLink(path, "a", path === node.ancestors.at(-1) ? { children: enoughFor(node) } : {});
  return h(
    "div",
    { id: "trail", role: "navigation", ariaLabel: "Ancestors" },
    node.concept && [h("a", { href: address("browse") }, "All"), node.ancestors.map(link)],
    h("h1", { id: "heading", tabIndex: -1 }, node.concept ? nameOf(node.concept) : "All concepts"),
    node.identifier && h("span.place", node.identifier),
  );
}

function branches(node, parent) {
  function branch({ concept, children }, id) {
    const link = conceptLink(concept, "a", children ? {} : { children: Math.max(PAGE, parent.children.length) });
    Object.assign(link, { id, ariaCurrent: concept === node.concept ? "page" : null });
    return h("li", link, children && h("span.score", { title: `${counted(children, "concept")} inside` }, number(children)));
  }
  const title = parent.concept ? `In ${nameOf(parent.concept)}` : "Top branches";
  const list = paged("children", parent.concept, parent.children, parent.total, branch);
  return Object.assign(card(title, list), { id: "branches" });
}

function words({ concept, attributes }) {
  if (!concept) return h("p.empty", { id: "words" }, "Choose a branch, or search, to see a concept's words and listings.");
  const heaviest = Math.max(...Object.values(attributes));
  const word = ([text, weight]) => styled(h("span", { title: weight.toFixed(3) }, text), "--weight", weight / heaviest);
  const cloud = h("div.attributes", Object.entries(attributes).sort((a, b) => b[1] - a[1]).map(word));
  const note = heaviest > 0 ? "The words that evoke this concept. A larger one weighs more." : "This concept has no words.";
  return Object.assign(card("Words", caption(note), cloud), { id: "words" });
}

// Scroll the list of branches to the current concept, or to the child that the user has come up from.
function scrollToPlace() {
  const links = [...$("branches").querySelectorAll("li a")];
  const link = visited.map((concept) => links.find(({ title }) => title === concept)).find(Boolean);
  const list = link?.closest("ul");
  const top = link?.parentElement.offsetTop;
  if (link && (top < list.scrollTop || top + link.offsetHeight > list.scrollTop + list.clientHeight)) {
    list.scrollTop = top - list.clientHeight / 2;
  }
  if (document.activeElement === document.body) (link ?? $("heading")).focus({ preventScroll: true });
}

function bringIntoView() {
  if (!arriving || !$("heading")) return;
  arriving = false;
  scrollTo({ top: 0 });
  if (!$("concept").contains(document.activeElement)) $("heading").focus({ preventScroll: true });
}

const listed = panel("listed", {
  load: (concept, signal) => get("listings", { concept, limit: state.listings }, signal).catch(unlessRefused),
  draw({ listings, outcomes, total }, concept) {
    const badges = h("div.chips", Object.entries(outcomes).map((each) => outcomeBadge(...each)));
    return total && card(counted(total, "listing"), badges, paged("listings", concept, listings, total, listing));
  },
});

function listing({ topic, title, description, url, outcome, pages, detail }, id) {
  const label = title || url || nameOf(topic);
  const linked = /^https?:\/\//i.test(url);
  const name = h(linked ? "a" : "b", linked ? { id, href: url, rel: "noreferrer nofollow" } : { id, tabIndex: -1 }, label);
  const facts = [url, pages && counted(pages, "page"), detail, topic.split("/").slice(1).map(nameOf).join(" › ")];
  return h(
    "li",
    h("div", name, outcome && outcomeBadge(outcome)),
    description && h("p", { dir: "auto" }, description),
    h("span.place", facts.filter(Boolean).join(" · ")),
  );
}

const found = panel("found", {
  load: (q, signal) => get("search", { q, limit: state.hits }, signal),
  draw({ concepts, total }, query) {
    const line = ({ concept }, id) => h("li", Object.assign(conceptLink(concept), { id }), h("span.place", placeOf(concept)));
    return card(`${counted(total, "concept")} found`, paged("hits", query, concepts, total, line));
  },
});

// A list whose length is a field of the state. Its button has the id of the next item, which so gets its focus.
function paged(field, subject, items, total, line) {
  const id = `${field}-${encodeURIComponent(subject)}`;
  function onclick({ target }) {
    target.textContent = "Working…";
    update({ [field]: items.length + PAGE });
  }
  const more = h("button", { id: `${id}:${items.length}`, onclick }, "Show more");
  const rest = items.length < total && h("p.more", more, h("span.quiet", `${number(items.length)} of ${number(total)}`));
  return [h(`ul.${field}`, { id }, items.map((item, at) => line(item, `${id}:${at}`))), rest];
}

$("search").addEventListener("input", () => update({ query: $("search").value, hits: PAGE }));
$("search").addEventListener("keydown", async ({ key, isComposing }) => {
  if (key === "ArrowDown") $("found").querySelector("a")?.focus();
  if (key !== "Enter" || isComposing) return;
  const { query } = state;
  const answer = await get("search", { q: query, limit: 1 }).catch((error) => report($("found"), error));
  const current = query === state.query && state.view === "browse";
  if (current && answer?.total) location.hash = address("browse", { concept: answer.concepts[0].concept });
});
