// The Write view: ties the bar and the panels to the models and the settings.

import { apiUrl, call, oneAtATime, recent } from "../bar/api.js";
import { setText } from "../bar/text.js";
import { $, counted, make, note, size } from "./dom.js";
import { bar, box } from "./draft.js";
import { Panel, answerLength } from "./panel.js";
import { settings, watchSettings } from "./settings.js";
import { forThisTab } from "./storage.js";

const REST = 200; // ms
const KEY_NAMES = { ArrowRight: "→" };

let features;
let openMenu;
let predicted; // the phrase that the panels were last asked about
let predictTimer;
let models = [];
let panels = []; // the first is Next word; the rest are Compare's

const usesNeural = () => settings.neural && features.neural.ready;
const usesPersonal = () => settings.personal && features.private;
const phrase = () => recent(box.value, box.selectionEnd).text;

/** `onMenu` is called with a word to forget or block, where the server allows that. */
export async function startWriting(serverFeatures, onMenu) {
  features = serverFeatures;
  openMenu = onMenu;
  await listModels(forThisTab.get("model"));
  watchSettings(refresh);
  bar.addEventListener("foretype-menu", (event) => openMenu(event.detail.word));
  bar.addEventListener("foretype-answer", ({ detail: { error } }) => {
    setText($("#trouble"), error?.message ?? "");
    if (error?.status === 404) listModels().then(refresh); // a restarted server has other models
    if (error || phrase() !== predicted) requestAnimationFrame(predictSoon);
  });
  $("#model").addEventListener("change", (event) => useModel(event.target.value));
  $("#submit").addEventListener("click", () => predict({ aloud: true }));
}

export async function useModel(name) {
  await listModels(name);
  refresh();
}

/** Ask everything again, with the present settings. */
function refresh() {
  predicted = undefined;
  bar.request = {
    personal: usesPersonal(),
    min_probability: Number(settings.minProbability),
    repeat: settings.repeat,
  };
  const { model } = panels[0];
  const attributes = {
    model: model.name,
    count: String(answerLength(model, settings.count)),
    "accept-key": settings.acceptKey,
    "pick-keys": settings.pickKeys,
    phrases: settings.phrases && model.recipe.assist ? "on" : "off",
  };
  for (const [name, value] of Object.entries(attributes)) {
    if (bar.getAttribute(name) !== value) bar.setAttribute(name, value);
  }
  bar.toggleAttribute("neural", usesNeural());
  bar.toggleAttribute("menu", Boolean(openMenu));
  bar.refresh();
  $("#accept-key-name").textContent = KEY_NAMES[settings.acceptKey] ?? settings.acceptKey;
}

async function listModels(wanted) {
  ({ models } = await call("models"));
  const model = models.find((one) => one.name === wanted) ?? models[0];
  forThisTab.set("model", model.name);

  $("#model-choice").hidden = $("#compare").hidden = models.length < 2;
  $("#model").replaceChildren(
    ...models.map(({ name }) => new Option(name, name, false, name === model.name)),
  );
  for (const [link, file] of [
    [$("#report"), "report"],
    [$("#download"), "model"],
  ]) {
    link.hidden = !model.job;
    link.href = apiUrl(`jobs/${model.job}/${file}`);
  }

  panels = [model, ...(models.length < 2 ? [] : models)].map((one) => new Panel(one, openMenu));
  $("#prediction").replaceChildren(panels[0].element);
  $("#columns").replaceChildren(...panels.slice(1).map(column));
}

function column({ model, element }) {
  const { name, recipe, bytes, vocabulary } = model;
  return make(
    "div",
    {},
    make("h3", {}, name),
    make(
      "p",
      { className: "note", title: recipe.about },
      `Recipe: ${recipe.name} (${recipe.method}, order ${recipe.order})`,
    ),
    note(`${size(bytes)} · ${counted(vocabulary, "word")}`, "p"),
    element,
  );
}

/** After the bar is painted. In mid-word, the neural model would need a pass for the panel alone. */
function predictSoon() {
  clearTimeout(predictTimer);
  predictTimer = setTimeout(predict, usesNeural() && /\S/.test(phrase().slice(-1)) ? REST : 0);
}

const predict = oneAtATime(async ({ aloud } = {}) => {
  const text = (predicted = phrase());
  // The panels explain the model, so the two settings that thin out the bar don't apply.
  const question = {
    text,
    neural: usesNeural(),
    personal: usesPersonal(),
    min_probability: 0,
    repeat: true,
  };
  const [best] = await Promise.all(
    panels.map((panel) => panel.update(question, () => text === phrase())),
  );
  setText($("#prediction-voice"), aloud && best ? `Next word: ${best}` : "");
});
