// The My words view, and the menu that forgets or blocks a suggestion.

import { call, oneAtATime } from "../bar/api.js";
import { $, counted, make, note, reporting, toast } from "./dom.js";
import { change } from "./settings.js";

const DONE = { add: "Added", forget: "Forgot", block: "Blocked", unblock: "Unblocked" };
const search = $("#word-search");
const menu = $("#word-menu");

const act = reporting(async (action, word) => {
  await call(`words/${action}`, { word });
  toast(`${DONE[action]} “${word}”.`);
  // Someone who adds or blocks a word means it to count. Any change refreshes the suggestions.
  change(action === "add" || action === "block" ? { personal: true } : {});
  await showWords();
});

const setShortcut = reporting(async (short, text) => {
  await call("shortcuts", { short, text });
  change(text ? { personal: true } : {});
  await showWords();
});

function entry(word, about, actions) {
  const buttons = Object.entries(actions).map(([label, action]) => {
    const onclick = async (event) => {
      const field = event.target.closest("section").querySelector("form input") ?? search;
      await action();
      if (event.detail === 0) field.focus(); // the button is gone; don't strand a keyboard user
    };
    return make("button", { className: "quiet", ariaLabel: `${label} “${word}”`, onclick }, label);
  });
  return make("li", {}, make("strong", {}, word), note(about), ...buttons);
}

export const showWords = oneAtATime(
  reporting(async () => {
    const { words, more, blocked, shortcuts } = await call("words", {
      search: search.value.trim(),
    });
    $("#learned").replaceChildren(
      ...words.map(({ word, count, occasions }) =>
        entry(word, `${counted(count, "time")}, on ${counted(occasions, "occasion")}`, {
          Forget: () => act("forget", word),
          Block: () => act("block", word),
        }),
      ),
    );
    const nothing = search.value
      ? "No learned word matches."
      : "Nothing yet. Turn on “Learn as I write”, or add a word.";
    $("#learned-note").textContent = more ? "Search to see the rest." : words.length ? "" : nothing;
    $("#blocked").replaceChildren(
      ...blocked.map((word) => entry(word, "", { Unblock: () => act("unblock", word) })),
    );
    $("#shortcuts").replaceChildren(
      ...Object.entries(shortcuts).map(([short, text]) =>
        entry(short, text, { Remove: () => setShortcut(short, "") }),
      ),
    );
  }),
);

export function openMenu(word) {
  $("#menu-word").textContent = word;
  menu.showModal();
}

menu.addEventListener(
  "submit",
  ({ submitter }) => submitter.value && act(submitter.value, $("#menu-word").textContent),
);
search.addEventListener("input", () => showWords());
$("#word-form").addEventListener("submit", (event) => {
  event.preventDefault();
  act(event.submitter.value, search.value.trim());
  search.value = "";
});
$("#shortcut-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const { short, text } = event.target.elements;
  setShortcut(short.value.trim(), text.value.trim());
  event.target.reset();
});
