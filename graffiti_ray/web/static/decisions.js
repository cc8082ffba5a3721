// Saving decisions in the order they were made, and taking them back.

import { post } from "./api.js";
import { banner, byId, toast } from "./dom.js";

const BATCH = 500;
const history = [];
let sending = Promise.resolve();
let unsent = 0;

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

/** Resolves when all that was decided so far has been answered. */
export const settled = () => sending;

/**
 * The page shows a decision at once. `revert` puts it back as it was if saving fails or the
 * decision is undone, and `reveal` brings what was undone into view.
 */
export function save(feedback, label, { revert, reveal }) {
  const step = { label, revert, reveal, undoing: [] };
  history.push(step);
  return inTurn(async () => {
    try {
      for (let start = 0; start < feedback.length; start += BATCH) {
        const { results } = await post("feedback-batch", { documents: feedback.slice(start, start + BATCH) });
        step.undoing.push(...results.map((receipt) => receipt.undo));
      }
      toast(`Saved: ${label}`);
    } catch (error) {
      if (!step.undoing.length) history.splice(history.indexOf(step), 1);
      revert();
      throw new Error(`${step.undoing.length ? "Only partly" : "Not"} saved: ${label}. ${error.message}`);
    }
  });
}

export function undo() {
  const latest = history.findLast((step) => !step.leaving);
  if (!latest) return toast("Nothing to undo");
  latest.leaving = true;
  return inTurn(async () => {
    if (!history.includes(latest)) return; // it was never saved
    latest.leaving = false;
    while (latest.undoing.length) {
      await post("feedback-batch", { documents: latest.undoing.slice(0, BATCH) });
      latest.undoing.splice(0, BATCH);
    }
    history.splice(history.indexOf(latest), 1);
    latest.revert();
    latest.reveal?.();
    toast(`Undone: ${latest.label}`);
  });
}

function inTurn(job) {
  if (!unsent++) banner();
  byId("undo").disabled = false;
  sending = sending
    .then(job)
    .catch((error) => banner(error.message))
    .finally(() => {
      unsent--;
      byId("undo").disabled = !history.length;
    });
  return sending;
}
