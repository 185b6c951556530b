// The user's settings. A control named after one shows it and changes it.

import { $, $$ } from "./dom.js";
import { forGood } from "./storage.js";

const defaults = {
  count: matchMedia("(max-width: 40rem)").matches ? "3" : "5",
  size: "1.25",
  acceptKey: "Tab",
  pickKeys: "none",
  theme: "light dark",
  phrases: true,
  keepDraft: false,
  learning: false,
  // The server's own flags replace these four.
  minProbability: "0",
  repeat: true,
  neural: false,
  personal: false,
};
const listeners = [];

export const settings = {};

/** Call `listener` now, and after each change. */
export function watchSettings(listener) {
  listeners.push(listener);
  listener();
}

export function change(changes) {
  // Learning writes to the personal store, so it can't be on without that.
  if (changes.learning) changes.personal = true;
  if (changes.personal === false) changes.learning = false;
  chosen = { ...chosen, ...changes };
  forGood.set("settings", chosen);
  apply();
}

export function setDefaults(values) {
  Object.assign(defaults, values);
  apply();
}

let chosen = forGood.get("settings");
const controls = $$("[name]").filter((control) => control.name in defaults);
const field = (control) => (control.type === "checkbox" ? "checked" : "value");

function apply() {
  Object.assign(settings, defaults, chosen);
  for (const control of controls) control[field(control)] = settings[control.name];
  document.documentElement.style.colorScheme = settings.theme;
  document.documentElement.style.setProperty("--size", settings.size);
  for (const listener of listeners) listener();
}

for (const control of controls) {
  control.addEventListener("change", () => change({ [control.name]: control[field(control)] }));
}
$("#open-settings").addEventListener("click", () => $("#settings").showModal());
// Learning that was switched off in one tab is off in all.
addEventListener("storage", () => {
  const stored = forGood.get("settings");
  if (JSON.stringify(stored) === JSON.stringify(chosen)) return;
  chosen = stored;
  apply();
});
apply();
