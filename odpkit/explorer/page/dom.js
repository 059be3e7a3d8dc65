// Pieces of the page. Strings only ever become text nodes, so nothing crawled or pasted can be markup.

import { address } from "./state.js";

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

// Fill an element again. The focus and the scrolling of lists pass to the new elements that have the same ids.
export function redraw(element, ...content) {
  const focused = element.contains(document.activeElement) && document.activeElement.id;
  const scrolled = [...element.querySelectorAll("ul[id]")].map((list) => [list.id, list.scrollTop]);
  fill(element, content);
  for (const [id, top] of scrolled) $(id)?.scrollTo({ top });
  if (focused) $(focused)?.focus({ preventScroll: true });
}

// Put a field of the state in its box, unless it came from there.
export function showText(id, text) {
  if ($(id).value !== text) $(id).value = text;
}

export function styled(element, name, value) {
  element.style.setProperty(name, value);
  return element;
}

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const spaced = (name) => name.replaceAll("_", " ");
export const nameOf = (path) => spaced(path.split("/").at(-1)).replaceAll("\u2215", "/");
export const placeOf = (path) => path.split("/").slice(1, -1).map(nameOf).join(" › ");
export const card = (title, ...content) => h("div.card", h("h2", title), content);
export const caption = (...content) => h("p.caption", content);
export const bar = (share) => h("span.bar", styled(h("span"), "width", `${100 * share}%`));

export function conceptLink(concept, selector = "a", fields = {}) {
  return h(selector, { href: address("browse", { concept, ...fields }), title: concept }, nameOf(concept));
}

export function outcomeBadge(outcome, count) {
  const mood = { done: "good", pending: "waiting", excluded: "waiting" }[outcome] ?? "bad";
  return h(`span.badge.${mood}`, count ? `${number(count)} ` : "", spaced(outcome));
}
