// Getting the suggestions for a text, as early as they can be had.
//
// Even on loopback, an answer comes just too late for the frame that shows the typed letter. So
// between keys we ask what the answer would be after each likely next key.

import { call, oneAtATime, recent } from "./api.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const MOST_KEYS = 80;
const REMEMBERED = 12; // texts, so that Backspace finds its answer too

/** The keys that may well follow `text`. Its own last characters cover other alphabets. */
function likelyKeys(text) {
  const own = [...text.slice(-200)].reverse().join("");
  const wordStarts = !/[\p{L}\p{N}]$/u.test(text);
  const keys = wordStarts
    ? ` ${LETTERS}${LETTERS.toUpperCase()}${own}`
    : ` ,.'?!${LETTERS}${own.toLowerCase()}`;
  return [...new Set(keys)].slice(0, MOST_KEYS).join("");
}

export class Answers {
  #fields;
  #onAnswer;
  #known = []; // { text, byKey }, latest first; the key "" stands for the text itself
  #latest = null;

  /** `onAnswer` may hear several times of the latest text, and never of an earlier one. */
  constructor(onAnswer) {
    this.#onAnswer = onAnswer;
  }

  /** Forget all answers, and put `fields` into each request from now on. */
  reset(fields) {
    this.#fields = fields;
    this.#known = [];
  }

  /** Drop the answers that are on their way. */
  cancel() {
    this.#latest = null;
  }

  async ask(value, caret) {
    const question = (this.#latest = recent(value, caret));
    if (this.#fields.neural) {
      // The n-grams answer first, unless the neural model is as quick. Guessing ahead would make
      // the bar blink between the two at every letter.
      this.#refine(question);
      return this.#send(question, { neural: false, phrase: false });
    }
    const known = this.#lookUp(question.text);
    if (known) this.#deliver(question, known);
    else await this.#send(question, {});
    requestAnimationFrame(() => setTimeout(this.#lookAhead, 0, question)); // after the paint
  }

  #lookUp(asked) {
    for (const { text, byKey } of this.#known) {
      const answer = asked.startsWith(text) && byKey.get(asked.slice(text.length));
      if (answer) return answer;
    }
  }

  #lookAhead = oneAtATime(async (question) => {
    if (question !== this.#latest) return;
    const known = this.#known; // not the list that a reset may have begun meanwhile
    const answer = await this.#send(question, { ahead: likelyKeys(question.text) });
    if (!answer) return;
    const byKey = new Map([["", answer], ...Object.entries(answer.ahead)]);
    if (known.unshift({ text: question.text, byKey }) > REMEMBERED) known.pop();
  });

  // A phrase takes the neural model several more passes, so the words don't wait for it.
  #refine = oneAtATime(async (question) => {
    for (const phrase of this.#fields.phrase ? [false, true] : [false]) {
      if (question === this.#latest) await this.#send(question, { phrase });
    }
  });

  async #send(question, more) {
    const request = { ...this.#fields, ...more, text: question.text };
    const answer = await call("suggest", request).catch((error) => ({ suggestions: [], error }));
    // If the neural model fails, the n-grams' words still stand.
    if (request.neural ? !answer.error : !question.refined) this.#deliver(question, answer);
    question.refined ||= request.neural && !answer.error;
    return answer.error ? null : answer;
  }

  #deliver(question, { suggestions, phrase, error }) {
    const seen = JSON.stringify([suggestions, phrase ?? null, error?.message]);
    if (question !== this.#latest || seen === question.seen) return;
    question.seen = seen;
    const placed = (one) => one && { ...one, start: question.offset + one.start_utf16 };
    this.#onAnswer({ suggestions: suggestions.map(placed), phrase: placed(phrase), error });
  }
}
