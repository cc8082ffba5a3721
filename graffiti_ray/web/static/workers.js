// The live view of the system, and the master's commands.

import { get, post } from "./api.js";
import { banner, byId, counted, fill, h, number } from "./dom.js";

const BUSY_MS = 1000;
const CALM_MS = 5000;
const view = byId("workers-view");
const buttons = view.querySelectorAll("[data-command]");
let timer;
let modelWasMissing = false;

export const workersView = { element: view, enter: poll, press: () => false };

for (const button of buttons) {
  button.onclick = () => {
    button.disabled = true;
    banner();
    post("command", { command: button.dataset.command })
      .catch((error) => banner(error.message))
      .finally(poll);
  };
}

export async function poll() {
  try {
    if (!document.hidden) draw(await get("status"));
  } catch {
    fill(byId("model-state"), h("span", { class: "fault" }, "Not connected"));
  }
  clearTimeout(timer);
  timer = setTimeout(poll, view.hidden ? CALM_MS : BUSY_MS);
}

function draw(status) {
  const { system, model, commands } = status;
  const busy = new Set(commands.filter(({ state }) => state === "running").map(({ name }) => name));
  const training = Boolean(system?.training) || busy.has("train");
  fill(byId("untagged-count"), status.untagged && number(status.untagged));
  fill(byId("model-state"), modelState(status, training));
  if (model && modelWasMissing) dispatchEvent(new Event("firstmodel"));
  modelWasMissing = !model;
  if (view.hidden) return;

  for (const button of buttons) {
    const name = button.dataset.command;
    button.disabled = busy.has(name) || (name === "stop" && !system?.started);
  }
  const state = system ? `Running on ${counted(system.hosts.length, "host")}` : "Not running";
  fill(byId("system-state"), h("span", { class: system ? "light on" : "light" }), state);
  const figures = {
    Documents: status.documents,
    Untagged: status.untagged,
    Tags: status.tags,
    ...(model && { "Model version": model.version }),
    ...(system && { "Pages to fetch": system.links, "To tokenise": system.pending }),
  };
  const figure = ([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, number(value)));
  fill(byId("figures"), Object.entries(figures).map(figure));
  fill(
    byId("commands"),
    system?.error && h("p", { class: "fault" }, system.error),
    system?.training && h("p", {}, `Training: ${system.training}…`),
    commands.toSorted((one, other) => other.started - one.started).map(commandLine),
  );
  const idle = "Start sets the workers to poll the feeds of the tags that you follow. Suggesting and reviewing work without them.";
  fill(byId("workers"), system ? system.workers.map(worker) : h("p", { class: "quiet" }, idle));
}

function modelState({ model, current }, training) {
  if (training) return "Training…";
  if (!model) return h("a", { href: "#workers" }, "No model yet");
  return current ? `Learnt from ${counted(model.tagged, "document")}` : "Changes not learnt yet";
}

function commandLine({ name, state, started, message }) {
  const time = new Date(started * 1000).toLocaleTimeString();
  return h(
    "p",
    { class: `command ${state === "failed" ? "fault" : ""}` },
    h("code", {}, `graffiti ${name}`),
    ` at ${time}: ${state}`,
    message && h("samp", {}, message),
  );
}

function worker({ name, host, error, tokenized, tags }) {
  return h(
    "section",
    { class: "worker" },
    h("h2", {}, h("span", { class: error ? "light" : "light on" }), name),
    h("p", { class: "quiet" }, `${host} · ${counted(tokenized, "document")} tokenised`),
    error && h("p", { class: "fault" }, error),
    Object.keys(tags).length > 0 && h("div", { class: "wide" }, tagTable(tags)),
  );
}

function tagTable(tags) {
  const columns = [...new Set(Object.values(tags).flatMap(Object.keys))];
  const cell = (value) => h("td", {}, typeof value === "number" ? number(value) : String(value ?? ""));
  return h(
    "table",
    {},
    h("tr", {}, ["tag", ...columns].map((column) => h("th", {}, column.replaceAll("_", " ")))),
    Object.entries(tags).map(([tag, figures]) => h("tr", {}, cell(tag), columns.map((column) => cell(figures[column])))),
  );
}
