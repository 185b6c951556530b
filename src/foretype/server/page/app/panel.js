// One model's answer for the next word: the best, large, and the top ten with their reasons.

import { call } from "../bar/api.js";
import { setText } from "../bar/text.js";
import { counted, make } from "./dom.js";

const SLOW = 150; // ms, after which the last answer fades
const SOURCES = { neural: "Neural model", personal: "Your words", document: "From this text" };

/** How many words to ask of `model`: `wanted`, unless its recipe fixes a shorter answer. */
export const answerLength = ({ recipe }, wanted) =>
  recipe.assist ? wanted : Math.min(wanted, recipe.k);

function reason({ source, order, count, ngram }, rank, recipe) {
  const seen = count ? `seen ${counted(count, "time")}` : "";
  const words = rank === 0 ? "the most common word" : "single words";
  const fallback = `Fell back to ${recipe.fallback === "ngrams" ? `a common ${recipe.order}-gram` : words}`;
  const level = order > 1 ? `${order}-gram “${ngram}”` : source === "ngram" ? fallback : "";
  return [SOURCES[source], level, level && seen].filter(Boolean).join(" · ");
}

function share(probability, model) {
  if (!model.has_probabilities)
    return probability < 0.001 ? probability.toExponential(0) : probability.toFixed(3);
  return probability < 0.001 ? "<0.1%" : `${(100 * probability).toFixed(1)}%`;
}

export class Panel {
  #phrase = make("p", { className: "phrase note" });
  #best = make("p", { className: "best" });
  #list = make("ol", { ariaLabel: "Likeliest next words" });
  element = make("div", { className: "panel" }, this.#phrase, this.#best, this.#list);
  #onMenu;

  /** `onMenu`, if given, is called with a word that the user wants to forget or block. */
  constructor(model, onMenu) {
    this.model = model;
    this.#onMenu = onMenu;
  }

  /** Show the answer to `question`, if `isCurrent()` when it comes. Returns the best word. */
  async update(question, isCurrent) {
    const asked = { ...question, model: this.model.name, k: answerLength(this.model, 10) };
    const slow = setTimeout(() => (this.element.ariaBusy = "true"), SLOW);
    const { suggestions = [], message } = await call("predict", asked).catch((error) => error);
    clearTimeout(slow);
    if (!isCurrent()) return undefined;
    const line = question.text.slice(-200).split("\n").at(-1).trim();
    const end = line.length > 36 ? `…${line.slice(-36).replace(/^\S*\s/, "")}` : line;
    setText(this.#phrase, message ?? (line ? `After “${end}”` : "At the start of a line"));
    setText(this.#best, suggestions[0]?.word ?? "–");
    this.element.ariaBusy = null;

    // Rows are reused: making thirty elements at every key would take time from the bar.
    const rows = this.#list.children;
    while (rows.length < suggestions.length) this.#list.append(this.#row());
    for (const [rank, row] of [...rows].entries()) row.hidden = rank >= suggestions.length;
    const top = Math.max(...suggestions.map((one) => one.probability));
    for (const [rank, one] of suggestions.entries()) {
      const [word, meter, figure, why, menu] = rows[rank].children;
      setText(word, one.word);
      meter.style.setProperty("--share", `${top && (100 * one.probability) / top}%`);
      setText(figure, share(one.probability, this.model));
      setText(why, (why.title = reason(one, rank, this.model.recipe)));
      if (menu) menu.ariaLabel = `Forget or block “${one.word}”`;
    }
    return suggestions[0]?.word;
  }

  #row() {
    const word = make("span", { className: "word" });
    const onclick = () => this.#onMenu(word.textContent);
    return make(
      "li",
      {},
      word,
      make("span", { className: "meter" }),
      make("span", { className: "share note" }),
      make("span", { className: "why note" }),
      this.#onMenu && make("button", { className: "quiet", onclick }, "⋯"),
    );
  }
}
