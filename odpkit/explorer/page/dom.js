// Pieces of the page. Strings only ever become text nodes, so nothing crawled or pasted can be markup.

export const $ = (id) => document.getElementById(id);

// h("a.chip", {href}, "text", ...children)
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (content[0]?.constructor === Object) Object.assign(element, content.shift());
  return fill(element, content);
}

export function fill(element, ...content) {
  const children = document.createDocumentFragment();
  for (const child of content.flat(Infinity)) if (child) children.append(child);
  element.replaceChildren(children);
  return element;
}

export function styled(element, name, value) {
  element.style.setProperty(name, value);
  return element;
}

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const nameOf = (path) => spaced(path.split("/").at(-1));
export const placeOf = (path) => spaced(path.split("/").slice(1, -1).join(" › "));
export const card = (title, ...content) => h("div.card", h("h2", title), content);
export const bar = (share) => h("span.bar", styled(h("span"), "width", `${100 * share}%`));

export function conceptLink(path, selector = "a") {
  return h(selector, { href: `#browse/${encodeURIComponent(path)}`, title: path }, nameOf(path));
}

// One line of a ranking: a concept, where it sits, and its score beside the best.
export function rankedConcept({ concept, score }, best, ...more) {
  const place = h("span.place", { title: concept }, placeOf(concept));
  return h("li", conceptLink(concept), h("span.score", score.toPrecision(2)), place, bar(score / best), more);
}

export function outcomeBadge(outcome, count) {
  const mood = { done: "good", pending: "waiting", excluded: "waiting" }[outcome] ?? "bad";
  return h(`span.badge.${mood}`, count ? `${number(count)} ` : "", spaced(outcome));
}
