// Calls to the JSON API. An error is `final` if the server refused the request, so that asking again is useless.

const PATIENCE = 30_000; // milliseconds, for a call that its caller will not abort

async function call(address, options, signal = AbortSignal.timeout(PATIENCE)) {
  const response = await fetch(address, { ...options, signal }).catch(() => {
    throw new Error("The server does not answer. Is “odpkit serve” still running?");
  });
  const answer = await response.json().catch(() => ({ error: "The server failed; its terminal says why." }));
  if (answer.error) throw Object.assign(new Error(answer.error), { final: response.status < 500 });
  return answer;
}

export const get = (name, fields = {}, signal) => call(`api/${name}?${new URLSearchParams(fields)}`, {}, signal);

export function post(name, fields, signal) {
  const wellFormed = (_, value) => value?.toWellFormed?.() ?? value;
  const headers = { "Content-Type": "application/json" };
  return call(`api/${name}`, { method: "POST", headers, body: JSON.stringify(fields, wellFormed) }, signal);
}
