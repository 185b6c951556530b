// The row of suggestions: an ARIA listbox whose focus stays in the text box.

import { setText } from "./text.js";

const ANNOUNCE_AFTER = 800; // ms of rest, so that a screen reader first echoes the key
let lists = 0;

const span = (className) => Object.assign(document.createElement("span"), { className });

export class List {
  element = span("foretype-list");
  voice = span("foretype-voice");
  #box;
  #timer;

  constructor(box) {
    this.#box = box;
    Object.assign(this.element, {
      id: `foretype-list-${++lists}`,
      role: "listbox",
      ariaLabel: "Suggestions",
    });
    this.voice.ariaLive = "polite";
    Object.assign(box, { ariaAutoComplete: "both", ariaHasPopup: "listbox" });
    box.setAttribute("aria-controls", this.element.id);
  }

  /** Make one slot for each of `keys`. Empty slots keep their room, so nothing ever moves. */
  arrange(keys, withMenu) {
    const slots = keys.map((key, index) => {
      const slot = Object.assign(span("foretype-option"), {
        id: `${this.element.id}-${index}`,
        role: "option",
      });
      slot.dataset.index = index;
      slot.append(span("foretype-word"));
      const decorate = (className, mark) => {
        const decoration = Object.assign(span(className), { ariaHidden: "true" });
        decoration.dataset.mark = mark;
        slot.append(decoration);
        return decoration;
      };
      if (key) decorate("foretype-key", key);
      if (withMenu) decorate("foretype-more", "⋯").title = "Forget or block";
      return slot;
    });
    this.element.replaceChildren(...slots);
  }

  /** `active` is the word that the accept key takes; `chosen`, whether arrow keys led to it. */
  show(words, active, chosen) {
    for (const [index, slot] of [...this.element.children].entries()) {
      const word = words[index] ?? "";
      if (slot.firstChild.textContent !== word) {
        setText(slot.firstChild, word);
        slot.style.setProperty("--letters", word.length);
      }
      slot.classList.toggle("foretype-empty", !word);
      slot.ariaSelected = index === active;
    }
    this.element.classList.toggle("foretype-chosen", chosen);
    if (chosen) this.#box.setAttribute("aria-activedescendant", this.element.children[active].id);
    else this.#box.removeAttribute("aria-activedescendant");
  }

  announce(text) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => setText(this.voice, text), ANNOUNCE_AFTER);
  }

  release() {
    for (const name of ["autocomplete", "haspopup", "controls", "activedescendant"]) {
      this.#box.removeAttribute(`aria-${name}`);
    }
  }
}
