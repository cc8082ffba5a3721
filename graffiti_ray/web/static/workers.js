// The live view of the system, and the master's commands.

import { get } from "./api.js";
import { h } from "./dom.js";
import { runCommand } from "./overview.js";
import { button, fault, quiet, sentence, waiting } from "./parts.js";
import { load, state, update } from "./state.js";
import { counted, number } from "./words.js";

const NO_FEEDS = "`graffiti follow` adds feeds for the workers to poll. Suggesting and reviewing need no workers.";

export const workersView = { enter: refresh, resume: refresh, draw, live: true };

function refresh() {
  return load(state.workers, async () => update(state.workers, { status: await get("status") }));
}

function draw() {
  // Figures from a server that has gone would pass for live ones.
  const status = state.connected && !state.workers.fault ? state.workers.status : null;
  return h(
    "section",
    { class: "sheet" },
    h(
      "div",
      { class: "row" },
      h("h1", { id: "system-state" }, systemState(status)),
      commandButton("start", "Start", status),
      commandButton("stop", "Stop", status && isCrawling(status)),
      commandButton("train", "Train", status),
    ),
    status ? details(status) : fault(state.workers.fault) || waiting("Loading…"),
  );
}

/** A stop ends the following of tags, and leaves the system up. */
function isCrawling({ system, followed, commands }) {
  const lastRun = (name) => commands.find((command) => command.name === name)?.started ?? 0;
  const going = followed.length ? followed.some((row) => row.state !== "stopped") : lastRun("stop") <= lastRun("start");
  return system?.started && going;
}

function systemState(status) {
  if (!status) return state.connected ? "Workers" : [light("bad"), "Not connected"];
  const { system } = status;
  if (!system) return [light(), "Not running"];
  const idle = system.started && !isCrawling(status);
  const doing = idle ? "Stopped, and idle" : system.started ? "Running" : "Running one command";
  return [light(system.error ? "bad" : !idle && "on"), `${doing} on ${counted(system.hosts.length, "host")}`];
}

function commandButton(name, label, possible) {
  const { workers } = state;
  const busy =
    workers.asking || workers.status?.commands.some((command) => command.name === name && command.state === "running");
  async function onclick() {
    update(workers, { asking: true });
    await runCommand(name);
    await refresh();
    update(workers, { asking: false });
  }
  return button({ class: name === "train" && "primary", disabled: !possible || busy, onclick }, label);
}

function details(status) {
  const { system, model, commands } = status;
  const figures = {
    Documents: number(status.documents),
    Untagged: number(status.untagged),
    Tags: number(status.tags),
    ...(model && { "Model version": number(model.version) }),
    "Pages to fetch": number((system ?? status).links),
    "To tokenise": number((system ?? status).pending),
    ...(status.live_score !== null && { "Live score": score(status.live_score) }),
  };
  const workers = (system?.workers ?? []).map(workerRow);
  const followed = status.followed.map(followedRow);
  return [
    h(
      "dl",
      { id: "figures", class: "figures" },
      Object.entries(figures).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
    ),
    h(
      "div",
      { id: "commands", class: "stack" },
      fault(system?.error),
      system?.training && h("p", {}, `Training: ${system.training}…`),
      commands.toSorted((one, other) => other.started - one.started).map(commandLine),
    ),
    workers.length > 0 && table(["Worker", "Host", "Tags", "Tokenised", "Error"], workers),
    followed.length > 0
      ? table(["Followed", "State", "Worker", "Documents", "Queue", "Score", "Last error"], followed)
      : quiet(sentence(NO_FEEDS)),
  ];
}

function commandLine({ name, state, started, message }) {
  const time = new Date(started * 1000).toLocaleTimeString();
  const attributes = { key: name, class: state === "failed" ? "command fault" : "command" };
  return h(
    "p",
    attributes,
    h("code", {}, `graffiti ${name}`),
    ` at ${time}: ${state}`,
    message && h("samp", {}, message),
  );
}

const score = (value) =>
  value?.toLocaleString("en", { signDisplay: "always", minimumFractionDigits: 2, maximumFractionDigits: 2 });
const error = (text) => text && h("span", { class: "fault" }, text);
const light = (kind) => h("span", { class: `light ${kind || ""}` });

function workerRow(row) {
  return [
    [light(row.error ? "bad" : "on"), row.name],
    row.host,
    Object.keys(row.tags).length,
    row.tokenized,
    error(row.error),
  ];
}

function followedRow(row) {
  const failing = row.state === "crawling" && row.error?.startsWith("feed:");
  const state = failing ? [light("bad"), "failing"] : [light(row.state === "crawling" && "on"), row.state];
  return [h("bdi", {}, row.tag), state, row.worker, row.documents, row.queue, score(row.score), error(row.error)];
}

/** On a phone each row becomes a block, whose cells carry their headings. */
function table(header, rows) {
  const cell = (value, column) =>
    h("td", { "data-heading": header[column] }, typeof value === "number" ? number(value) : value);
  const headings = header.map((name) => h("th", { scope: "col" }, name));
  const lines = rows.map((row) => h("tr", {}, row.map(cell)));
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, lines));
}
