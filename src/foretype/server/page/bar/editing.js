// Changing the text box: accepting a word, and what the next key does about it.

const REST_OF_WORD = /(?:[\p{L}\p{M}\p{N}\u200c\u200d\xad]|['’](?=\p{L}))*/uy;
const CLOSING = /^[.,;:!?…%)\]}’”。，、！？؟،।]/u; // marks that touch the word before them
const WANTS_SPACE = /(?:[.,;:!?…%)\]}”؟،।\ufe0f]|\p{Extended_Pictographic}|\p{Emoji_Modifier})$/u;

/** How taking `suggestion` changes `value`: `text` goes in place of `from`..`to`. */
export function planEdit(value, caret, { word, start, space }) {
  if (!space) return { from: start, to: caret, text: word, lead: "" };
  let to = caret;
  if (start < caret) {
    REST_OF_WORD.lastIndex = caret;
    to += REST_OF_WORD.exec(value)[0].length;
  }
  const lead =
    start === caret && WANTS_SPACE.test(value.slice(Math.max(0, start - 2), start)) ? " " : "";
  const trail = CLOSING.test(value.slice(to, to + 1)) ? "" : " ";
  if (value[to] === " ") to += 1;
  return { from: start, to, text: lead + word + trail, lead };
}

/** The grey text that stands for `suggestion` at the caret. */
export function preview(value, caret, suggestion) {
  const plain = (text) => text.normalize().toLowerCase().replaceAll("’", "'");
  const typed = value.slice(suggestion.start, caret).normalize();
  if (plain(suggestion.word.slice(0, typed.length)) !== plain(typed))
    return ` → ${suggestion.word}`;
  return planEdit(value, caret, suggestion).lead + suggestion.word.slice(typed.length);
}

export class Editor {
  #box;
  #onSaved;
  #spaceAt = null; // the caret, while it stands after a space that we added
  #taken = null; // the last acceptance, to notice its undoing

  /** `onSaved` hears of keystrokes saved, and of the same number lost again by an undo. */
  constructor(box, onSaved, signal) {
    this.#box = box;
    this.#onSaved = onSaved;
    box.addEventListener("beforeinput", (event) => this.#takeSpaceBack(event), { signal });
    box.addEventListener("input", (event) => this.#afterInput(event), { signal });
  }

  /** Put `suggestion` in the text. Choosing it took `keys` key presses. */
  accept(suggestion, keys) {
    const { value, selectionEnd: caret } = this.#box;
    const { from, to, text } = planEdit(value, caret, suggestion);
    this.#replace(from, to, text);
    const saved = Math.max(0, [...text].length - [...value.slice(from, to)].length - keys);
    this.#taken = { value, caret, saved };
    this.#spaceAt = text.endsWith(" ") ? this.#box.selectionEnd : null;
    this.#onSaved(saved);
  }

  #replace(from, to, text) {
    const box = this.#box;
    box.focus();
    this.#endUndoStep();
    box.setSelectionRange(from, to);
    // Deprecated, but still the only way to edit that the browser's own undo knows of.
    document.execCommand("insertText", false, text);
    this.#endUndoStep();
  }

  /** Browsers join typing into one undo step until the selection moves. */
  #endUndoStep() {
    const caret = this.#box.selectionEnd;
    this.#box.setSelectionRange(Math.max(0, caret - 1), caret);
    this.#box.setSelectionRange(caret, caret);
  }

  #takeSpaceBack(event) {
    const { selectionStart, selectionEnd: caret } = this.#box;
    if (caret !== this.#spaceAt || selectionStart !== caret) return;
    if (event.inputType !== "insertText" || !CLOSING.test(event.data ?? "")) return;
    event.preventDefault();
    const wordFollows = /\S/.test(this.#box.value.slice(caret, caret + 1));
    this.#replace(caret - 1, caret, event.data + (wordFollows ? " " : ""));
    if (wordFollows) this.#spaceAt = this.#box.selectionEnd;
  }

  #afterInput(event) {
    this.#spaceAt = null;
    if (event.inputType !== "historyUndo" || this.#box.value !== this.#taken?.value) return;
    // Undo leaves the replaced letters selected, and the next key would wipe them out.
    this.#box.setSelectionRange(this.#taken.caret, this.#taken.caret);
    this.#onSaved(-this.#taken.saved);
    this.#taken = null;
  }
}
