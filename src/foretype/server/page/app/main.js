// The page: starts its parts, and shows the view that the address names.

import "./draft.js"; // first, so that the bar finds the kept draft
import "../foretype.js";
import { call } from "../bar/api.js";
import { $, $$ } from "./dom.js";
import { startLearning } from "./learning.js";
import { startNeural } from "./neural.js";
import { setDefaults } from "./settings.js";
import { startTraining } from "./training.js";
import { openMenu, showWords } from "./words.js";
import { startWriting } from "./write.js";

function showView() {
  const link = $$("nav a").find((one) => one.hash === location.hash && !one.hidden) ?? $("nav a");
  for (const one of $$("nav a")) one.ariaCurrent = one === link ? "page" : null;
  for (const view of $$("[data-view]")) view.hidden = `#${view.dataset.view}` !== link.hash;
  if (link.hash === "#write") $("#draft").focus();
  if (link.hash === "#my-words") showWords();
}

try {
  const features = await call("features");
  const { min_probability: least, ...flags } = features.defaults;
  const choices = $("[name=minProbability]");
  if (![...choices].some((one) => Number(one.value) === least))
    choices.add(new Option(`${+(100 * least).toPrecision(3)}%`, least));
  setDefaults({ ...flags, minProbability: String(least) });
  startNeural(features);
  if (features.private) {
    for (const part of $$("[data-private]")) part.hidden = false;
    startLearning();
  }
  await startWriting(features, features.private ? openMenu : null);
  if (features.private) startTraining(features);
  addEventListener("hashchange", showView);
  showView();
} catch (error) {
  $("main").prepend(
    Object.assign(document.createElement("p"), {
      className: "card error",
      role: "alert",
      textContent: error.message,
    }),
  );
}
