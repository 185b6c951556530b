// Small helpers for the page. Text only ever enters it as text nodes, never as markup.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const note = (text, tag = "span") => make(tag, { className: "note" }, text);

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function size(bytes) {
  const [unit, scale] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${Number((bytes / scale).toPrecision(3))}\u00a0${unit}`;
}

let toastTimer;

export function toast(message) {
  $("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 6000);
}

/** Wrap `work` so that its failure is shown to the user. */
export const reporting =
  (work) =>
  (...given) =>
    work(...given).catch((error) => toast(error.message));
