// Learning as the user writes. The server says which sentences are new; the page remembers, for
// as long as it is open, those that are not.

import { call, oneAtATime } from "../bar/api.js";
import { reporting } from "./dom.js";
import { box } from "./draft.js";
import { settings, watchSettings } from "./settings.js";

const PAUSE = 1200; // ms of rest after which the draft is looked at
const SENTENCE_END = /(\n|[.!?؟।]["”’')\]]* |[。！？])$/;

let known = [];
let unlearned = []; // drafts as they stood when learning was switched on
let afresh = false;
let timer;

const send = oneAtATime(
  reporting(async () => {
    if (!settings.learning) return;
    if (afresh) known = [];
    afresh = false;
    while (unlearned.length) {
      ({ known } = await call("learn", { text: "", after: unlearned[0], known, written: false }));
      unlearned.shift();
    }
    const { value, selectionEnd: caret } = box;
    ({ known } = await call("learn", {
      text: value.slice(0, caret),
      after: value.slice(caret),
      known,
    }));
  }),
);

export function startLearning() {
  let learning = false;
  watchSettings(() => {
    if (settings.learning && !learning && box.value) unlearned.push(box.value);
    learning = settings.learning;
  });
  let wasEmpty = !box.value;
  box.addEventListener("input", ({ inputType }) => {
    const { value, selectionEnd: caret } = box;
    // Typing into an empty box begins a new draft. An undo or a paste may bring the old one back.
    if (wasEmpty && /^insert(Composition)?Text$/.test(inputType)) [afresh, unlearned] = [true, []];
    wasEmpty = !value;
    clearTimeout(timer);
    if (!learning) return;
    if (SENTENCE_END.test(value.slice(Math.max(0, caret - 6), caret))) send();
    else timer = setTimeout(send, PAUSE);
  });
  box.addEventListener("blur", () => send());
}
