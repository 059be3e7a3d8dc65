// The Browse view: the concept tree, with each concept's attributes and listings, and search.

import { get, refresher } from "./api.js";
import { $, card, conceptLink, counted, fill, h, nameOf, number, outcomeBadge, placeOf, styled } from "./dom.js";

export const browse = refresher(async () => {
  const concept = decodeURIComponent(location.hash.split("/").slice(1).join("/"));
  const [node, listed] = await Promise.all([get("tree", { concept }), concept && get("listings", { concept })]);
  // A leaf is shown among its siblings.
  return [node, listed, node.total ? node : await get("tree", { concept: node.ancestors.at(-1) ?? "" })];
}, draw);

function draw([node, listed, parent]) {
  const trail = [h("a", { href: "#browse" }, "All"), node.ancestors.map((path) => conceptLink(path))];
  fill($("trail"), node.concept ? [trail, h("h1", nameOf(node.concept))] : h("h1", "All concepts"));

  function branch({ concept, children }) {
    const link = conceptLink(concept);
    link.ariaCurrent = concept === node.concept ? "page" : null;
    return h("li", link, children && h("span.score", number(children)));
  }
  const title = parent.concept ? `In ${nameOf(parent.concept)}` : "Top branches";
  fill($("branches"), h("h2", title), paged("ul.branches", "tree", parent.concept, parent, "children", branch));

  if (!node.concept) {
    fill($("detail"), h("p.empty", "Choose a branch, or search, to see a concept's words and listings."));
    return;
  }
  const outcomes = Object.entries(listed.outcomes).map((each) => outcomeBadge(...each));
  const listings = paged("ul.listings", "listings", node.concept, listed, "listings", listing);
  fill(
    $("detail"),
    card("Top attributes", attributes(node.attributes)),
    listed.total && card(counted(listed.total, "listing"), h("div.chips", outcomes), listings),
  );
}

function attributes(weights) {
  const heaviest = Math.max(...Object.values(weights));
  const word = ([text, weight]) => styled(h("span", { title: weight.toFixed(3) }, text), "--weight", weight / heaviest);
  return h("div.attributes", Object.entries(weights).map(word));
}

function listing({ topic, title, description, url, outcome, pages, detail }) {
  const label = title || url || nameOf(topic);
  const name = /^https?:\/\//i.test(url) ? h("a", { href: url, rel: "noreferrer nofollow" }, label) : h("b", label);
  const facts = [url, pages && counted(pages, "page"), detail, topic.split("/").slice(1).join(" › ")];
  return h(
    "li",
    h("div", name, outcome && outcomeBadge(outcome)),
    description && h("p", { dir: "auto" }, description),
    h("span.place", facts.filter(Boolean).join(" · ")),
  );
}

// A list of `first[key]`, with a button that fetches the next page.
function paged(selector, call, concept, first, key, item) {
  const [list, more] = [h(selector), h("button", "Show more")];
  function add(page) {
    list.append(...page[key].map(item));
    more.hidden = list.children.length >= page.total;
  }
  more.addEventListener("click", refresher(() => get(call, { concept, offset: list.children.length }), add));
  add(first);
  return [list, more];
}

const search = refresher(
  () => $("search").value.trim() && get("search", { q: $("search").value }),
  (answer) => {
    $("found").hidden = !answer;
    if (!answer) return;
    const line = ({ concept }) => h("li", conceptLink(concept), h("span.place", placeOf(concept)));
    fill($("found"), h("h2", `${counted(answer.total, "concept")} found`), h("ul", answer.concepts.map(line)));
  },
);

$("search").addEventListener("input", search);
$("search").addEventListener("keydown", ({ key }) => key === "Enter" && $("found").querySelector("a")?.click());
$("found").addEventListener("click", ({ target }) => ($("found").hidden = target.matches("a")));
