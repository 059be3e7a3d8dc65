// The page's state: what is typed, what is chosen, and how far each list is open.
// It lives here alone. The address carries the current view's part of it, and the tab's storage all of it.

const LONGEST_IN_A_LINK = 2000; // characters of one text
const TEXTS = ["text", "first", "second"];
const DEFAULTS = {
  read: { text: "", choice: "" },
  browse: { concept: "", query: "", hits: 50, children: 50, listings: 50 },
  relate: { first: "", second: "" },
  crawl: {},
};

export const state = Object.assign({ view: "read" }, ...Object.values(DEFAULTS), stored());
let onChange, retry;

// The address of a view, such as #browse/Top%2FSports?children=100. Fields left out have their defaults.
export function address(view, fields = {}) {
  const { concept, ...rest } = { ...DEFAULTS[view], ...fields };
  const differs = ([name, value]) => name in DEFAULTS[view] && value !== DEFAULTS[view][name];
  const short = ([, value]) => String(value).length <= LONGEST_IN_A_LINK;
  const query = String(new URLSearchParams(Object.entries(rest).filter(differs).filter(short)));
  const path = view === "browse" && concept ? `/${encodeURIComponent(concept)}` : "";
  return `#${view}${path}${query && "?"}${query}`;
}

// Change the state within the current entry of the history. A link makes a new entry.
export function update(changes) {
  Object.assign(state, changes);
  save();
  onChange({});
}

// Call `listener` now and after every change. It is told if the user has just followed a link.
export function follow(listener) {
  onChange = listener;
  addEventListener("popstate", (event) => arrive({ followedLink: !event.state }));
  arrive({});
}

// A text that the address leaves out stays as it was, since it may have been too long to carry.
function arrive(how) {
  const [, name, concept, query] = location.hash.match(/^#?([^/?]*)\/?([^?]*)\??(.*)/);
  const view = Object.hasOwn(DEFAULTS, name) ? name : "read";
  const given = new URLSearchParams(`concept=${concept.replace(/[+&]/g, encodeURIComponent)}&${query}`);
  state.view = view;
  for (const [field, standard] of Object.entries(DEFAULTS[view])) {
    const value = given.get(field);
    if (typeof standard === "number") state[field] = Math.max(standard, parseInt(value) || 0);
    else state[field] = value ?? (TEXTS.includes(field) ? state[field] : standard);
  }
  save();
  onChange(how);
}

function save() {
  const wanted = address(state.view, state);
  attempt(() => sessionStorage.setItem("odpkit", JSON.stringify(state)));
  attempt(() => history.replaceState("seen", "", wanted));
  // Browsers ignore or refuse an address that changes many times a second.
  clearTimeout(retry);
  if (location.hash !== wanted) retry = setTimeout(save, 1000);
}

function stored() {
  return attempt(() => JSON.parse(sessionStorage.getItem("odpkit")));
}

// The page must work in a browser whose storage is full or forbidden.
function attempt(action) {
  try {
    return action();
  } catch (error) {
    console.warn(error);
  }
}
