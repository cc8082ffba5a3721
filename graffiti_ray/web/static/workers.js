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
  const running = system?.started ? "Running" : "Running one command";
  const state = system ? `${running} on ${counted(system.hosts.length, "host")}` : "Not running";
  fill(byId("system-state"), light(system), state);
  const figures = {
    Documents: status.documents,
    Untagged: status.untagged,
    Tags: status.tags,
    ...(model && { "Model version": model.version }),
    "Pages to fetch": (system ?? status).links,
    "To tokenise": (system ?? status).pending,
    ...(status.live_score !== null && { "Live score": score(status.live_score) }),
  };
  const figure = ([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, number(value)));
  fill(byId("figures"), Object.entries(figures).map(figure));
  fill(
    byId("commands"),
    system?.error && h("p", { class: "fault" }, system.error),
    system?.training && h("p", {}, `Training: ${system.training}…`),
    commands.toSorted((one, other) => other.started - one.started).map(commandLine),
  );
  const workers = (system?.workers ?? []).map(workerRow);
  const followed = status.followed.map(followedRow);
  const hint = [h("code", {}, "graffiti follow"), " adds feeds for the workers to poll. Suggesting and reviewing need no workers."];
  fill(
    byId("workers"),
    workers.length > 0 && table(["Worker", "Host", "Tags", "Tokenised", "Error"], workers),
    followed.length > 0
      ? table(["Followed", "State", "Worker", "Documents", "Queue", "Score", "Last error"], followed)
      : h("p", { class: "quiet" }, hint),
  );
}

function modelState({ model, model_current: current }, training) {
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

const score = (value) => value?.toLocaleString("en", { signDisplay: "always", minimumFractionDigits: 2, maximumFractionDigits: 2 });
const fault = (error) => error && h("span", { class: "fault" }, error);
const light = (on) => h("span", { class: on ? "light on" : "light" });

function workerRow({ name, host, tags, tokenized, error }) {
  return [[light(!error), name], host, Object.keys(tags).length, tokenized, fault(error)];
}

function followedRow(row) {
  const state = [light(row.state === "crawling"), row.state];
  return [row.tag, state, row.worker, row.documents, row.queue, score(row.score), fault(row.error)];
}

function table(header, rows) {
  const cell = (value) => h("td", {}, typeof value === "number" ? number(value) : value);
  const head = h("tr", {}, header.map((name) => h("th", {}, name)));
  return h("table", {}, head, rows.map((row) => h("tr", {}, row.map(cell))));
}
