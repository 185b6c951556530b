// Watching work that the server does in another process.

import { call } from "../bar/api.js";

const POLL = 200; // ms

/** Show a job's progress in `meter` and `label` until it ends. Throws its error, if it fails. */
export async function watchJob(id, meter, label) {
  meter.hidden = false;
  try {
    for (;;) {
      const job = await call(`jobs/${id}`);
      if (job.state === "failed") throw new Error(job.error);
      if (job.state === "done") return job;
      if (label.textContent !== job.stage) label.textContent = job.stage;
      if (job.done) meter.value = job.done;
      else meter.removeAttribute("value");
      await new Promise((resolve) => setTimeout(resolve, POLL));
    }
  } finally {
    meter.hidden = true;
  }
}
