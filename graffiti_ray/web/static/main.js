// Which view is on show, and which view gets the keys.

import { undo } from "./decisions.js";
import { byId } from "./dom.js";
import { queueView, reload } from "./queue.js";
import { tryView } from "./try.js";
import { poll, workersView } from "./workers.js";

const VIEWS = new Map([
  ["untagged", queueView("untagged")],
  ["doubtful", queueView("doubtful")],
  ["try", tryView],
  ["workers", workersView],
]);
let current;

function route() {
  const [asked, query] = location.hash.slice(1).split("?");
  const name = VIEWS.has(asked) ? asked : "untagged";
  current = VIEWS.get(name);
  for (const view of VIEWS.values()) view.element.hidden = view.element !== current.element;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
    tab.blur();
  }
  current.enter(new URLSearchParams(query));
}

function onKey(event) {
  const { key, target } = event;
  const elsewhere = target.matches("input, textarea") || document.querySelector("dialog[open]");
  const native = key === "Enter" && target.matches("a, button");
  if (elsewhere || native || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z") return;
    undo();
  } else if (key === "?") byId("help").showModal();
  else if (key.toLowerCase() === "u") undo();
  else if (!current.press(event)) return;
  event.preventDefault();
}

addEventListener("hashchange", route);
addEventListener("keydown", onKey);
addEventListener("firstmodel", reload); // the queue can have suggestions now
// After a click with the mouse, Enter means what the page says and not that button again.
addEventListener("click", (event) => event.detail && document.activeElement.closest("button, a")?.blur());
document.addEventListener("visibilitychange", poll);
byId("help-button").onclick = () => byId("help").showModal();
route();
poll();
