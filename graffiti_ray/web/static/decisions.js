// Saving decisions in the order they were made, and taking them back.

import { post } from "./api.js";
import { noteChange } from "./overview.js";
import { remember, state, toast, update } from "./state.js";

const BATCH = 500;
let sending = Promise.resolve();
let unsent = 0;

/** Resolves when all that was decided so far has been answered. */
export const settled = () => sending;
export const isSaving = () => unsent > 0;

/** `entry` is `{key, accept, reject, clear}`. It shows at once, and until the server answers. */
export function decide(entry, label) {
  update(state, { pending: [...state.pending, entry] });
  return save([entry], label, () => update(state, { pending: state.pending.filter((other) => other !== entry) }));
}

/** One step, however many documents. */
export function save(entries, label, answered = () => {}) {
  const step = { label, keys: entries.map((entry) => entry.key), undoing: [] };
  update(state, { history: [...state.history, step] });
  return inTurn(async () => {
    try {
      for (let start = 0; start < entries.length; start += BATCH) {
        step.undoing.push(...(await send(entries.slice(start, start + BATCH))));
      }
      toast(`Saved: ${label}`);
    } catch (error) {
      if (!step.undoing.length) forgetSteps((other) => other === step);
      throw new Error(`${step.undoing.length ? "Only partly" : "Not"} saved: ${label}. ${error.message}`);
    } finally {
      answered();
    }
  });
}

/** `reveal` is given the keys of the documents that changed back. */
export function undo(reveal) {
  const step = state.history.findLast((step) => !step.leaving);
  if (!step) return toast("Nothing to undo");
  step.leaving = true;
  inTurn(async () => {
    if (!state.history.includes(step)) return; // it was never saved
    try {
      while (step.undoing.length) {
        await send(step.undoing.slice(0, BATCH));
        step.undoing.splice(0, BATCH);
      }
    } catch (error) {
      step.leaving = false;
      if (error.status === 404) forgetSteps((other) => other === step);
      throw new Error(`Not undone: ${step.label}. ${error.message}`);
    }
    forgetSteps((other) => other === step);
    toast(`Undone: ${step.label}`);
    reveal?.(step.keys);
  });
}

export function forgetSteps(matches) {
  update(state, { history: state.history.filter((step) => !matches(step)) });
}

/** Gives the entries that would undo these. */
async function send(entries) {
  const documents = entries.map(({ key, ...tags }) => ({
    ...(state.documents.get(key)?.content ?? { id: key }),
    ...tags,
  }));
  const { results } = await post("feedback-batch", { documents });
  noteChange();
  return results.map(({ id, labels, stored, undo: { accept, reject, clear, ...content } }, index) => {
    const { key } = entries[index];
    for (const each of [key, id]) remember(each, { labels, stored });
    // It left the store with its last decision, and the next one must bring it back.
    if (!stored) remember(key, { content: state.documents.get(key).content ?? content });
    return { key, accept, reject, clear };
  });
}

function inTurn(job) {
  if (!unsent++) update(state, { banner: "" });
  sending = sending
    .then(job)
    .catch((error) => update(state, { banner: error.message }))
    .finally(() => unsent--);
  return sending;
}
