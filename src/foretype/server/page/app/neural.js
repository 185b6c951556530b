// The switch for neural suggestions. The first time, it gets the model.

import { call } from "../bar/api.js";
import { $, size } from "./dom.js";
import { watchJob } from "./jobs.js";
import { change, settings, watchSettings } from "./settings.js";

const toggle = $("#neural");
const label = $("#neural-note");

function describe({ installed, ready, download_bytes: bytes }) {
  if (!installed) return 'In Foretype’s folder, first run: pip install ".[neural]"';
  if (ready) return "Better guesses, from a small language model.";
  return `Better guesses, after one download${bytes ? ` of ${size(bytes)}` : ""}.`;
}

export function startNeural({ neural, private: isPrivate }) {
  let fetching = false;
  $("#neural-choice").hidden = !isPrivate && !neural.ready;
  toggle.disabled = !neural.installed;
  label.textContent = describe(neural);
  watchSettings(() => fetching || (toggle.checked = settings.neural && neural.ready));

  toggle.addEventListener("change", async () => {
    if (fetching) return; // the switch as it stands when the model has come decides
    if (toggle.checked && !neural.ready) {
      fetching = true;
      try {
        await watchJob((await call("neural", {})).id, $("#neural-progress"), label);
        neural.ready = true;
        label.textContent = describe(neural);
      } catch (error) {
        label.textContent = error.message;
      }
      fetching = false;
    }
    change({ neural: toggle.checked && neural.ready });
  });
}
