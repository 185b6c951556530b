// Talking to the server that this script came from, whatever path it is served under.

export const apiUrl = (path) => new URL(`../api/${path}`, import.meta.url);

/** GET `path`, or POST `body` to it. Throws an Error whose message is fit to show. */
export async function call(path, body, options) {
  const request =
    body === undefined || body instanceof FormData
      ? { method: body ? "POST" : "GET", body }
      : {
          method: "POST",
          body: JSON.stringify(body),
          headers: { "Content-Type": "application/json" },
        };
  const response = await fetch(apiUrl(path), { ...request, ...options }).catch(() => {
    throw new Error("Can’t reach the Foretype server.");
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const problem = await response.json().catch(() => ({}));
  const message =
    problem.detail ?? `The server answered: ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

const REACH = 8000; // UTF-16 units: at least the 4,000 characters that a predictor reads
const STRIDE = 2000; // the cut moves seldom, so the server's caches see a text that only grows

/** The part of `value` before `caret` that is worth sending, and where it begins. */
export function recent(value, caret) {
  const offset = Math.max(0, Math.floor((caret - REACH) / STRIDE) * STRIDE);
  return { text: value.slice(offset, caret), offset };
}

/** Wrap slow `work` so that calls never overlap, and of those that wait only the last is made. */
export function oneAtATime(work) {
  let busy = false;
  let waiting = null;
  return async (...given) => {
    waiting = given;
    if (busy) return;
    busy = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await work(...next);
      }
    } finally {
      busy = false;
    }
  };
}
