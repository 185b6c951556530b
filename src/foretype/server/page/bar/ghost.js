// Grey text at the caret. A textarea can't show any, so an invisible copy of its text is laid over
// it, and only what follows the copy can be seen.

import { setText } from "./text.js";

const COPIED = `fontFamily fontSize fontStyle fontWeight fontStretch fontVariant fontKerning
  fontFeatureSettings lineHeight letterSpacing wordSpacing tabSize textAlign textIndent
  textTransform textRendering whiteSpace wordBreak overflowWrap direction unicodeBidi
  paddingTop paddingRight paddingBottom paddingLeft`.split(/\s+/);
const LONGEST_TAIL = 1500; // characters laid out again at each key
const MARGIN = 300; // so far behind the caret, typing no longer moves a line break

export class Ghost {
  element = document.createElement("foretype-ghost");
  #box;
  #page = document.createElement("div");
  // The copy is cut in two at the start of a line. The head seldom changes, so the browser keeps
  // its layout, and a long draft costs no more than a short one.
  #head = new Text();
  #tail = new Text();
  #grey = document.createElement("span");
  #headText = "";
  #look = "";

  constructor(box) {
    this.#box = box;
    this.element.ariaHidden = "true";
    this.#grey.part = "grey";
    const [head, tail] = [document.createElement("div"), document.createElement("div")];
    head.append(this.#head);
    tail.append(this.#tail, document.createElement("wbr"), this.#grey); // the grey wraps alone
    this.#page.append(head, tail);
    this.element.attachShadow({ mode: "open" }).append(this.#page);
  }

  hide() {
    setText(this.#grey, "");
  }

  /** Show `grey` after `before`, which is all of the box's text up to the caret. */
  show(before, grey) {
    this.#cover();
    const head = this.#headText;
    if (head && (before.length < head.length + MARGIN / 2 || !before.startsWith(head)))
      this.#setHead("");
    this.#tail.data = before.slice(this.#headText.length);
    if (this.#tail.length > LONGEST_TAIL) {
      this.#setHead(
        before.slice(0, this.#headText.length + this.#lineStart(this.#tail.length - MARGIN)),
      );
      this.#tail.data = before.slice(this.#headText.length);
    }
    setText(this.#grey, grey);
  }

  #setHead(text) {
    this.#head.data = this.#headText = text;
  }

  /** Take the box's place, size, type and scroll position. */
  #cover() {
    const box = this.#box;
    const [at, origin] = [box, this.element.parentElement].map((one) =>
      one.getBoundingClientRect(),
    );
    const computed = getComputedStyle(box);
    const look = Object.fromEntries(COPIED.map((name) => [name, computed[name]]));
    // clientWidth is rounded, and a fraction of a pixel can decide where a line breaks.
    const width = `${at.width - (box.offsetWidth - box.clientWidth)}px`;
    const { clientLeft, clientTop, clientHeight, scrollLeft, scrollTop } = box;
    Object.assign(this.element.style, {
      left: `${at.left + clientLeft - origin.left - this.element.parentElement.clientLeft}px`,
      top: `${at.top + clientTop - origin.top - this.element.parentElement.clientTop}px`,
      width,
      height: `${clientHeight}px`,
    });
    this.#page.style.translate = `${-scrollLeft}px ${-scrollTop}px`;
    const key = JSON.stringify([look, width]);
    if (key === this.#look) return;
    this.#look = key;
    Object.assign(this.#page.style, look);
    for (const half of this.#page.children) half.style.unicodeBidi = look.unicodeBidi;
    this.#setHead("");
  }

  /** Where, in the tail, the line on screen that holds `index` begins. */
  #lineStart(index) {
    const range = new Range();
    const top = (at) => {
      range.setStart(this.#tail, at);
      range.setEnd(this.#tail, at + 1);
      return [...range.getClientRects()].at(-1)?.top ?? -Infinity;
    };
    const line = top(index) - parseFloat(this.#page.style.fontSize) / 2; // fonts differ in height
    let [low, high] = [this.#tail.data.lastIndexOf("\n", index - 1) + 1, index];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (top(middle) < line) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
