// The text box: keeping its draft, Copy, Clear and the count of keystrokes saved.

import { $, counted, toast } from "./dom.js";
import { settings, watchSettings } from "./settings.js";
import { forGood, forThisTab } from "./storage.js";

const SAVE_AFTER = 400; // ms: writing a long draft at every key would cost part of the frame

export const box = $("#draft");
export const bar = $("foretype-bar");

const kept = forThisTab.get("draft") ?? forGood.get("draft") ?? { text: "", caret: 0, saved: 0 };
let saved = 0;
let saveTimer = null;
let warned = false;

function save() {
  clearTimeout(saveTimer);
  saveTimer = null;
  const draft = { text: box.value, caret: box.selectionEnd, saved };
  const done =
    forThisTab.set("draft", draft) && forGood.set("draft", settings.keepDraft ? draft : null);
  if (!done && !warned) toast("The browser can’t keep this draft. Copy it before you leave.");
  warned = !done;
}

function addSaved(more) {
  saved = Math.max(0, saved + more);
  $("#saved").textContent = `${counted(saved, "keystroke")} saved`;
}

box.value = kept.text;
box.setSelectionRange(kept.caret, kept.caret);
if (kept.caret === kept.text.length) box.scrollTop = box.scrollHeight;
addSaved(kept.saved);

box.addEventListener("input", () => {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(save, SAVE_AFTER);
});
addEventListener("pagehide", () => saveTimer && save());
bar.addEventListener("foretype-saved", (event) => addSaved(event.detail));

let keeping = settings.keepDraft;
watchSettings(() => {
  if (keeping !== settings.keepDraft && (box.value || keeping)) save();
  keeping = settings.keepDraft;
});

$("#copy").addEventListener("click", async ({ target }) => {
  try {
    await navigator.clipboard.writeText(box.value);
  } catch {
    box.select(); // there is no clipboard interface over plain HTTP, beyond loopback
    if (!document.execCommand("copy"))
      return toast("The browser wouldn’t copy. The text is selected.");
  }
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});

$("#clear").addEventListener("click", () => {
  box.focus();
  box.select();
  document.execCommand("delete"); // so that undo brings it back
  addSaved(-saved);
});
