// Writing the tags back: what would change, doing it, and taking it back.

import { download, get, post } from "./api.js";
import { settled } from "./decisions.js";
import { diffSections } from "./diff.js";
import { h } from "./dom.js";
import { emptyStore } from "./guidance.js";
import { noteChange } from "./overview.js";
import { button, checkbox, fault, picker, quiet, waiting } from "./parts.js";
import { load, outdateQueue, state, toast, update } from "./state.js";
import { counted } from "./words.js";

const EXPORTS = { netscape: "Bookmarks (HTML)", csv: "Table (CSV)", jsonl: "Everything (JSON Lines)" };
const COPIED = ["netscape", "firefox"];
const SHOWN_RUNS = 5;
const IMPORTING =
  "The HTML file holds the links. linkding adds its tags to the bookmarks that it has. A browser adds every bookmark a second time, and only Firefox keeps tags.";

export const applyView = {
  enter: () => start(state.applying?.source),
  resume: () => state.applying.unanswered && start(state.applying.source),
  draw,
};

/** `action` is the last thing that was asked for here, with its `result` or `fault`. */
function start(preferred, action = {}) {
  const applying = {
    sources: state.applying?.sources,
    runs: state.applying?.runs ?? [],
    source: preferred,
    action,
    suggest: false,
    shown: {},
  };
  update(state, { applying });
  load(applying, async () => {
    await settled();
    const { sources, runs } = await get("sources");
    const source = (sources.find(({ name }) => name === preferred) ?? sources[0])?.name;
    update(applying, { sources, runs, source });
    if (source) update(applying, { diff: await post("diff", { source }) });
  });
}

/** Whatever came of it, the view then shows how things stand. */
async function act(work) {
  const action = {};
  update(state.applying, { action });
  await load(action, async () => update(action, { result: await work() }));
  noteChange();
  outdateQueue();
  if (state.view === "apply") start(state.applying.source, action);
}

function apply(reviewedOnly) {
  const { source, diff } = state.applying;
  act(async () => {
    const result = await post("apply", {
      source,
      reviewed_only: reviewedOnly,
      digest: reviewedOnly ? diff.reviewed_digest : diff.digest,
    });
    return { ...result, summary: `Wrote the tags of ${counted(result.documents, "document")}.` };
  });
}

function undoRun(run) {
  act(async () => {
    const result = await post("undo-apply", { run });
    return { ...result, summary: `Undid the changes to ${counted(result.documents, "document")}.` };
  });
}

const saveCopy = (target) => download("tagged-copy", { target }).catch((error) => toast(error.message));

function draw() {
  if (!state.overview.documents) return emptyStore();
  const { sources, runs, action } = state.applying;
  return h(
    "section",
    { class: "sheet" },
    h("h1", {}, "Write the tags back"),
    fault(action.fault) || (action.result && outcome(action.result)),
    runs.length > 0 && h("ul", { class: "runs", "aria-label": "Earlier runs" }, runs.slice(0, SHOWN_RUNS).map(runLine)),
    sources?.length === 0
      ? quiet("None of your sources can take tags in place, so download a tagged copy.")
      : changes(),
    exports(),
  );
}

function outcome({ summary, problems, notes }) {
  const isShownWithRun = (note) => note.startsWith("Next:");
  return h(
    "div",
    {
      id: "outcome",
      class: "stack",
      role: "status",
      mounted: (element) => element.scrollIntoView({ block: "center" }),
    },
    h("strong", {}, summary),
    notes.filter((note) => !isShownWithRun(note)).map((note) => h("p", {}, note)),
    problems.map(fault),
  );
}

function runLine({ run, time, documents, target, importing }, index) {
  const isLatestOnTarget = state.applying.runs.findIndex((other) => other.target === target) === index;
  const copy = importing && isLatestOnTarget;
  return h(
    "li",
    { key: `${run} ${target}` },
    h(
      "p",
      {},
      h("strong", {}, counted(documents, "document")),
      target ? [" in ", h("code", {}, target)] : " in an export",
      h(
        "span",
        { class: "quiet" },
        ` · ${new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`,
      ),
    ),
    copy && button({ class: "primary", onclick: () => saveCopy(target) }, "Download the copy"),
    button({ disabled: state.applying.action.loading, onclick: ({ detail }) => detail < 2 && undoRun(run) }, "Undo"),
    copy && quiet(importing),
  );
}

function changes() {
  const { sources = [], source, diff, action } = state.applying;
  const copied = COPIED.includes(sources.find(({ name }) => name === source)?.kind);
  const options = sources.map(({ name }) => [name, name]);
  return h(
    "div",
    { class: "stack" },
    sources.length > 1 && picker({ label: "Source", value: source, onchange: start }, options),
    diff?.changes.length > 0 &&
      quiet(
        copied ? "Your file stays as it is. The tags go into its copy, " : "The tags go into ",
        h("code", {}, diff.destinations.join(", ")),
        ".",
      ),
    fault(state.applying.fault) ||
      (diff ? diffSections(diff, action.loading ? null : apply) : waiting("Working out the changes…")),
  );
}

function exports() {
  const { applying } = state;
  const { suggest } = applying;
  const save = (format) => act(() => download("export", { format, suggest }).then(() => null));
  return h(
    "div",
    { id: "exports", class: "stack" },
    h("h2", {}, "Download the collection"),
    state.overview.suggesting &&
      checkbox(
        suggest,
        (on) => update(applying, { suggest: on }),
        "With the likely tags for untagged documents, unreviewed",
      ),
    h(
      "div",
      { class: "row" },
      Object.entries(EXPORTS).map(([format, label]) =>
        button({ disabled: applying.action.loading, onclick: () => save(format) }, label),
      ),
    ),
    quiet(IMPORTING),
  );
}
