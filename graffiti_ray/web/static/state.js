// All that the page knows. Views draw it, `update` changes it, and the server's answers correct it.

import { fold } from "./words.js";

const TOAST_MS = 4000;
const STATE_AFTER = { accept: "accepted", reject: "rejected", clear: undefined };
let listener;
let scheduled = false;
let toastTimer;

export const state = {
  view: "", // its name
  connected: true,
  overview: null,
  tags: [], // in use, commonest first
  banner: "", // stays until the next action
  toast: "",

  documents: new Map(), // as the server last told them, by ID or, if tried and new, by a name
  pending: [], // decisions that it has not answered yet
  history: [], // steps that can be undone
  revision: 0, // rises with each thing that the model learns

  hand: null, // the document on show
  queue: null,
  leastSureFirst: false,
  bulk: null,
  list: null,
  removal: null,
  topics: null,
  applying: null,
  trial: { typed: "" },
  workers: {},
};

export function onUpdate(callback) {
  listener = callback;
}

/** Changes a part of the state, and has the page drawn again. */
export function update(part = state, changes = {}) {
  Object.assign(part, changes);
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    listener();
  });
}

/** Runs `work` for a part of the state, which meanwhile is `loading` and afterwards may have a `fault`. */
export async function load(part, work) {
  if (part.loading) return;
  update(part, { loading: true });
  try {
    await work();
    update(part, { loading: false, fault: "", unanswered: false });
  } catch (error) {
    update(part, { loading: false, fault: error.message, unanswered: !error.status });
  }
}

export function remember(key, fields) {
  if (!state.documents.has(key)) state.documents.set(key, {});
  update(state.documents.get(key), fields);
}

/** A document's labels by folded tag: the server's, with what is still on its way there. */
export function labelsOf(key) {
  const labels = new Map(state.documents.get(key)?.labels?.map((label) => [fold(label.tag), label]));
  for (const entry of state.pending.filter((entry) => entry.key === key)) {
    for (const [decision, after] of Object.entries(STATE_AFTER)) {
      for (const tag of entry[decision] ?? []) {
        if (after) labels.set(fold(tag), { tag, state: after });
        else labels.delete(fold(tag));
      }
    }
  }
  return labels;
}

/** It then starts afresh when it is next opened. */
export const outdateQueue = () => state.queue && update(state.queue, { outdated: true });

export const isDecision = (label) => label.state === "accepted" || label.state === "rejected";

export function toast(text) {
  update(state, { toast: text });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => update(state, { toast: "" }), TOAST_MS);
}
