// <foretype-bar for="ID">: suggestions for a textarea. docs/web.md lists its attributes and events.

import { Answers } from "./answers.js";
import { Editor, preview } from "./editing.js";
import { Ghost } from "./ghost.js";
import { List } from "./list.js";

const MOST = 9; // one digit or function key each
const GRACE = 40; // ms for which the last words stay, inert, so that a quick answer doesn't blink
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export class SuggestionBar extends HTMLElement {
  static observedAttributes = ["count", "pick-keys", "model", "neural", "phrases", "menu"];

  /** Further fields for each request, such as `min_probability`. Call `refresh` after a change. */
  request = {};

  #box;
  #editor;
  #ghost;
  #list;
  #listening;
  #answers = new Answers((answer) => this.#receive(answer));
  #asked = null; // the text and caret that the bar is about
  #answer = null; // null while we wait for it
  #chosen = null; // the suggestion that arrow keys have reached
  #moves = 0;
  #early = null; // what a key asked for before the answer came
  #typing = false; // whether the caret is where typing left it
  #dismissed = false;
  #composing = false;
  #graceTimer;

  connectedCallback() {
    const box = (this.#box = this.getRootNode().getElementById(this.getAttribute("for")));
    if (!(box instanceof HTMLTextAreaElement))
      throw new Error("<foretype-bar for> must name a <textarea>.");
    const { signal } = (this.#listening = new AbortController());
    const on = (target, type, listener) => target.addEventListener(type, listener, { signal });
    this.#editor = new Editor(box, (saved) => this.#tell("saved", saved), signal);
    this.#ghost = new Ghost(box);
    this.#list = new List(box);
    this.replaceChildren(this.#list.element, this.#list.voice, this.#ghost.element);

    on(box, "input", () => this.#follow(true));
    on(document, "selectionchange", () => this.#follow(false));
    on(box, "keydown", (event) => this.#onKey(event));
    on(box, "compositionstart", () => this.#compose(true));
    on(box, "compositionend", () => this.#compose(false));
    on(box, "focus", () => this.#dismiss(false));
    for (const type of ["blur", "scroll"]) on(box, type, () => this.#draw());
    on(this, "mousedown", (event) => event.preventDefault()); // the focus stays in the box
    on(this, "click", (event) => this.#onPointer(event));
    on(this, "contextmenu", (event) => this.hasAttribute("menu") && this.#onPointer(event));
    const resizes = new ResizeObserver(() => this.#draw());
    resizes.observe(box);
    signal.onabort = () => resizes.disconnect();
    this.attributeChangedCallback();
  }

  disconnectedCallback() {
    this.#listening?.abort();
    this.#answers.cancel();
    this.#list?.release();
    this.#list = this.#asked = null;
  }

  attributeChangedCallback() {
    this.#list?.arrange(this.#pickKeys, this.hasAttribute("menu"));
    this.refresh();
  }

  /** Ask again: for when a script has changed the text, or the answer may have changed. */
  refresh() {
    if (!this.#list) return;
    this.#answers.reset({
      k: this.#pickKeys.length,
      model: this.getAttribute("model"),
      neural: this.hasAttribute("neural"),
      phrase: this.getAttribute("phrases") !== "off",
      ...this.request,
    });
    this.#ask();
  }

  /** Each suggestion's own key, or "" where it has none. */
  get #pickKeys() {
    const count = Math.min(Math.max(parseInt(this.getAttribute("count")) || 5, 1), MOST);
    const prefix = { digits: "", function: "F" }[this.getAttribute("pick-keys")];
    return Array.from({ length: count }, (_, index) =>
      prefix === undefined ? "" : prefix + (index + 1),
    );
  }

  get #suggestions() {
    return this.#dismissed ? [] : (this.#answer?.suggestions ?? []);
  }

  /** Whether nothing follows the caret in its paragraph, so that grey text would cover nothing. */
  get #atLineEnd() {
    return /^[ \t]*(\n|$)/.test(this.#asked.value.slice(this.#asked.caret, this.#asked.caret + 80));
  }

  /** What the accept key takes. An empty box has no such thing, so Tab passes through it. */
  get #offer() {
    if (this.#chosen !== null) return this.#suggestions[this.#chosen];
    if (!this.#asked.value || !this.#suggestions.length) return undefined;
    return (this.#atLineEnd && this.#answer.phrase) || this.#suggestions[0];
  }

  #ask() {
    const { value, selectionStart, selectionEnd: caret, readOnly, disabled } = this.#box;
    this.#asked = { value, selectionStart, caret };
    this.#answer = this.#chosen = this.#early = null;
    this.#moves = 0;
    this.#ghost.hide();
    clearTimeout(this.#graceTimer);
    this.#graceTimer = setTimeout(() => this.#draw(), GRACE);
    this.#answers.cancel();
    if (selectionStart !== caret || readOnly || disabled) this.#receive({ suggestions: [] });
    else this.#answers.ask(value, caret);
  }

  #receive(answer) {
    if (this.#chosen !== null) return; // words never change under someone who is choosing
    this.#answer = answer;
    clearTimeout(this.#graceTimer);
    this.#draw();
    this.#tell("answer", answer);
    const early = this.#early;
    this.#early = null;
    if (this.#box.matches(":focus")) early?.();
  }

  #draw() {
    if (!this.#list) return;
    const offer = this.#box.matches(":focus") && !this.#composing ? this.#offer : undefined;
    const words = this.#suggestions.map((one) => one.word);
    const active = this.#suggestions.indexOf(offer); // none, if the offer is a phrase
    this.#list.show(words, active, active >= 0 && this.#chosen !== null);
    this.#list.announce(offer && this.#chosen === null ? `Suggestion: ${offer.word}` : "");
    const { value, caret } = this.#asked;
    if (offer && value && this.#atLineEnd)
      this.#ghost.show(value.slice(0, caret), preview(value, caret, offer));
    else this.#ghost.hide();
  }

  #follow(typed) {
    const { value, selectionStart, selectionEnd } = this.#box;
    const asked = this.#asked;
    if (typed) this.#dismissed = false;
    if (
      selectionEnd === asked.caret &&
      selectionStart === asked.selectionStart &&
      value === asked.value
    )
      return;
    this.#typing = typed;
    this.#ask();
  }

  #compose(composing) {
    this.#composing = composing;
    this.#draw();
  }

  #dismiss(dismissed) {
    this.#dismissed = dismissed;
    this.#chosen = this.#early = null;
    this.#moves = 0;
    this.#draw();
  }

  #take(suggestion) {
    if (!suggestion) return;
    if (this.#composing) this.#box.blur(); // phone keyboards compose every word; this commits it
    this.#editor.accept(suggestion, 1 + this.#moves);
  }

  #onPointer(event) {
    this.#follow(false);
    if (event.target === this.#ghost.element) return this.#take(this.#offer);
    const suggestion = this.#suggestions[event.target.closest("[role=option]")?.dataset.index];
    if (!suggestion) return;
    event.preventDefault();
    if (event.type === "contextmenu" || event.target.matches(".foretype-more"))
      this.#tell("menu", suggestion);
    else this.#take(suggestion);
  }

  #onKey(event) {
    if (
      event.isComposing ||
      event.keyCode === 229 ||
      event.ctrlKey ||
      event.altKey ||
      event.metaKey
    )
      return;
    if (event.shiftKey && !/^\d$/.test(event.key)) return; // some layouts shift their digits
    this.#follow(false); // selectionchange comes late
    if (this.#dismissed || (this.#answer && !this.#suggestions.length)) return;
    const action = this.#actionFor(event);
    if (!action) return;
    event.preventDefault();
    if (this.#answer || event.key === "Escape") return action();
    const earlier = this.#early;
    this.#early = () => (earlier?.(), action());
  }

  /** What a key does to the suggestions; nothing, if it should do its usual job. */
  #actionFor({ key, repeat }) {
    const { value, caret } = this.#asked;
    const choosing = this.#chosen !== null || this.#moves > 0;
    const atEnd = caret === value.length;
    if (key === "Escape") return () => this.#dismiss(true);
    if (key === (this.getAttribute("accept-key") ?? "Tab") || (choosing && key === "Enter")) {
      const movesCaret = key === "ArrowRight" && !atEnd && !(this.#typing && this.#atLineEnd);
      return choosing || (value && !movesCaret) ? () => this.#take(this.#offer) : null;
    }
    const picked = this.#pickKeys.indexOf(key);
    const inNumber =
      /^\d$/.test(key) && /\d[.,:]?$/.test(value.slice(Math.max(0, caret - 2), caret));
    if (picked >= 0 && !inNumber && (!this.#answer || picked < this.#suggestions.length)) {
      return () => this.#take(this.#suggestions[picked]);
    }
    if (choosing && key === "Delete" && this.hasAttribute("menu"))
      return () => this.#tell("menu", this.#offer);
    // Arrows still move the caret, unless it has nowhere to go or has just typed something.
    // One that is held down stops at the end of the text.
    const entering = (atEnd && STEPS[key] > 0) || (this.#typing && key === "ArrowDown");
    if (!(key in STEPS) || !(choosing || (entering && !repeat))) return null;
    this.#moves += 1;
    return () => this.#step(STEPS[key]);
  }

  #step(by) {
    const next = this.#suggestions.indexOf(this.#offer) + by;
    this.#chosen = next < 0 || !this.#suggestions.length ? null : next % this.#suggestions.length;
    if (this.#chosen === null) this.#moves = 0;
    this.#draw();
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(`foretype-${name}`, { detail, bubbles: true }));
  }
}
