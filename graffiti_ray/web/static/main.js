// Which view is on show, and keeping it up to date. A view has `enter(query)` and `draw()`, and may have:
//   resume()       loads what is missing, each time the server has answered a poll
//   action(event)  gives what a key does, if anything
//   reveal(keys)   brings documents whose decisions were undone into view

import { applyView } from "./apply.js";
import { isSaving, undo } from "./decisions.js";
import { documentView } from "./document.js";
import { documentsView } from "./documents.js";
import { byId, draw } from "./dom.js";
import { frame } from "./frame.js";
import { loadHand, takeInHand } from "./hand.js";
import { refreshOverview, refreshTags } from "./overview.js";
import { queueView } from "./queue.js";
import { onUpdate, state, update } from "./state.js";
import { topicsView } from "./topics.js";
import { tryView } from "./try.js";
import { workersView } from "./workers.js";

const BUSY_MS = 1000;
const CALM_MS = 3000;
const VIEWS = new Map([
  ...["untagged", "written", "doubtful"].map((kind) => [kind, queueView(kind)]),
  ["documents", documentsView],
  ["document", documentView],
  ["topics", topicsView],
  ["apply", applyView],
  ["try", tryView],
  ["workers", workersView],
]);
const view = () => VIEWS.get(state.view);

function route() {
  if (!state.overview) return;
  const [asked, query] = location.hash.slice(1).split(/\?(.*)/s);
  const { documents, tags } = state.overview;
  const name = VIEWS.has(asked) ? asked : documents && !tags ? "topics" : "untagged";
  takeInHand();
  update(state, { view: name, bulk: null, removal: null, banner: "" });
  view().enter(new URLSearchParams(query));
  scrollTo(0, 0);
}

async function poll() {
  if (!document.hidden || !view()) {
    await refreshOverview();
    if (!view()) {
      route();
      refreshTags();
    } else if (state.connected) {
      view().resume?.();
      loadHand();
    }
  }
  setTimeout(poll, view()?.live || !state.connected || state.overview?.training ? BUSY_MS : CALM_MS);
}

function onKey(event) {
  const { key, target } = event;
  const elsewhere =
    target.matches("input, textarea, select") || target.closest("dialog") || document.querySelector("dialog[open]");
  const native = key === "Enter" && target.matches("a, button, summary");
  if (elsewhere || native || event.altKey || !view()) return;
  const modified = event.ctrlKey || event.metaKey;
  let action = !modified && view().action?.(event);
  if (key.toLowerCase() === (modified ? "z" : "u")) action = () => undo((keys) => view().reveal?.(keys));
  if (key === "?") action = () => byId("help").showModal();
  if (!action) return;
  event.preventDefault();
  action();
}

onUpdate(() => draw(byId("page"), frame(view()?.tab ?? state.view, view()?.draw())));
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => (isSaving() || state.hand?.typed.trim()) && event.preventDefault());
// After a click with the mouse, Enter means what the page says and not that button again.
addEventListener("click", (event) => event.detail && document.activeElement.closest("button, a")?.blur());
update();
poll();
