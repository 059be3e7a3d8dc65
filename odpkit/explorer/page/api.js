// Calls to the JSON API. A failure shows in the page's one error line.

import { $ } from "./dom.js";

async function call(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer; is `odpkit serve` still running?");
  });
  const answer = await response.json().catch(() => ({ error: "The server failed; its terminal says why." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const get = (name, fields = {}) => call(`api/${name}?${new URLSearchParams(fields)}`);

export function post(name, fields) {
  const wellFormed = (_, value) => value?.toWellFormed?.() ?? value;
  const headers = { "Content-Type": "application/json" };
  return call(`api/${name}`, { method: "POST", headers, body: JSON.stringify(fields, wellFormed) });
}

export function showError(error) {
  $("error").hidden = !error;
  $("error").textContent = error?.message ?? "";
}

// A function that loads and then draws. One load runs at a time, and only the newest is drawn.
export function refresher(load, draw) {
  let wanted = 0;
  return async () => {
    if (wanted++) return;
    while (wanted) {
      wanted = 1;
      try {
        const answer = await load();
        if (wanted > 1) continue;
        showError(null);
        draw(answer);
      } catch (error) {
        showError(error);
      }
      wanted -= 1;
    }
  };
}
