// The Your text view: files in, a model out.

import { call } from "../bar/api.js";
import { $, counted, make, note, reporting, size, toast } from "./dom.js";
import { watchJob } from "./jobs.js";
import { forThisTab } from "./storage.js";
import { useModel } from "./write.js";

const form = $("#training");
const picker = $("#files");
let files = [];

export function startTraining({ recipes, max_upload_bytes: most }) {
  for (const [index, { name, about }] of recipes.entries()) {
    const choice = make("input", {
      type: "radio",
      name: "recipe",
      value: name,
      checked: index === 0,
    });
    $("#recipes").append(
      make("label", {}, choice, index ? name : `${name} (best for writing)`, note(about)),
    );
  }
  picker.addEventListener("change", () => choose([...picker.files]));
  acceptDrops();
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    follow(async () => {
      if (!files.length) throw new Error("Choose some text files first.");
      if (totalSize() > most)
        throw new Error(`The page takes up to ${size(most)}. For more, use foretype train.`);
      const upload = new FormData(form);
      for (const file of files) upload.append("files", file);
      $("#training-stage").textContent = "Reading your files";
      return (await call("train", upload)).id;
    });
  });
  $("#stop-training").onclick = reporting(() => call(`jobs/${forThisTab.get("job")}/stop`, {}));
  if (forThisTab.get("job")) follow(() => forThisTab.get("job")); // reloaded in mid-training
}

const totalSize = () => files.reduce((sum, file) => sum + file.size, 0);

function choose(chosen) {
  if (!chosen.length) return;
  files = chosen;
  const names =
    files.length > 4 ? counted(files.length, "file") : files.map((file) => file.name).join(", ");
  $("#chosen-files").textContent = `${names} (${size(totalSize())})`;
  $("#training-error").textContent = "";
}

/** Files may be dropped anywhere: left to itself, the browser would leave the page to show them. */
function acceptDrops() {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, async (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      location.hash = "your-text";
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const found = items.map((item) =>
        item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile(),
      );
      choose((await Promise.all(found)).flat());
    });
  }
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((...ends) => entry.file(...ends))];
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((...ends) => reader.readEntries(...ends));
    if (!batch.length) return found;
    found.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

async function follow(start) {
  $("#train").disabled = true;
  $("#training-error").textContent = "";
  try {
    const id = await start();
    forThisTab.set("job", id);
    $("#stop-training").hidden = false;
    const { model, skipped } = await watchJob(id, $("#training-progress"), $("#training-stage"));
    await useModel(model);
    location.hash = "write";
    const leftOut = skipped.length ? ` Skipped ${skipped.join("; ")}.` : "";
    toast(`You are now writing with “${model}”. Download it to keep it.${leftOut}`);
  } catch (error) {
    $("#training-error").textContent = error.message;
    if (!form.checkVisibility()) toast(error.message);
  }
  forThisTab.set("job", null);
  $("#train").disabled = false;
  $("#stop-training").hidden = true;
  $("#training-stage").textContent = "";
}
