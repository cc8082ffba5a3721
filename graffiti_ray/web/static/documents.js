// The list of all documents, with search and filters.

import { get } from "./api.js";
import { settled } from "./decisions.js";
import { byId, h } from "./dom.js";
import { emptyStore } from "./guidance.js";
import { refreshTags } from "./overview.js";
import { button, checkbox, chip, fault, picker, sourceLine } from "./parts.js";
import { labelsOf, load, remember, state, update } from "./state.js";
import { counted, fold, number } from "./words.js";

const PAGE = 50;
const TYPING_MS = 150;
const OFFERED_TAGS = 50;
const FILTERS = ["search", "tag", "state", "in_texts"];
const STATES = { untagged: "Untagged", decided: "Decided", written: "Written by Graffiti", dead: "Dead link" };
let typingTimer;

export const documentsView = {
  enter(query) {
    const filter = Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? ""]));
    // Coming back from one of its documents, the list is as it was left.
    if (state.list?.opened === undefined || listAddress() !== address(filter)) start(filter);
    refreshTags();
  },
  resume: () =>
    (state.list.fault || state.list.documents !== state.overview.documents) &&
    !state.list.ids.length &&
    start(state.list.filter),
  action: (event) => event.key === "/" && (() => byId("search").focus()),
  draw,
};

export const listAddress = () => address(state.list?.filter ?? {});

function address(filter) {
  const query = String(new URLSearchParams(Object.entries(filter).filter(([, value]) => value)));
  return query ? `#documents?${query}` : "#documents";
}

/** The last answer stays on show as `earlier` until the first new one comes. */
function start(filter, delay = 0) {
  const earlier = delay ? (state.list.earlier ?? state.list) : null;
  update(state, { list: { filter, ids: [], more: true, earlier, documents: state.overview?.documents } });
  clearTimeout(typingTimer);
  typingTimer = setTimeout(loadMore, delay);
}

function setFilter(changes) {
  start({ ...state.list.filter, ...changes }, TYPING_MS);
  history.replaceState(null, "", listAddress());
}

function loadMore() {
  const { list } = state;
  const wanted = list.ids.length + PAGE;
  load(list, async () => {
    await settled();
    while (list === state.list && list.more && list.ids.length < wanted) {
      const { items, after, searched, total } = await get("documents", { ...list.filter, after: list.after });
      for (const item of items) remember(item.id, item);
      update(list, {
        ids: [...list.ids, ...items.map((item) => item.id)],
        after,
        searched,
        total,
        more: after !== null,
        earlier: null,
      });
    }
  });
}

function draw() {
  if (!state.overview.documents) return emptyStore();
  const { list } = state;
  const shown = list.earlier ?? list;
  return h(
    "section",
    { class: "sheet" },
    filters(list.filter),
    fault(list.fault) || h("p", { id: "found", class: "quiet", role: "status" }, tally(shown)),
    h("ol", { class: "listing", "aria-label": "Documents" }, shown.ids.map(line)),
    list.more && list.ids.length > 0 && button({ disabled: list.loading, onclick: loadMore }, "Show more"),
  );
}

function filters(filter) {
  const field = (name, label, more) =>
    h("input", {
      id: name,
      type: "search",
      placeholder: label,
      "aria-label": label,
      autocomplete: "off",
      autocapitalize: "none",
      value: filter[name],
      oninput: ({ target }) => setFilter({ [name]: target.value }),
      ...more,
    });
  const typed = fold(filter.tag);
  const tags = state.tags.filter((entry) => entry.folded.includes(typed)).slice(0, OFFERED_TAGS);
  const option = ([name, label]) => [name, `${label} (${number(state.overview.states[name])})`];
  const states = [["", "Any state"], ...Object.entries(STATES).map(option)];
  return h(
    "div",
    { class: "filters", role: "search" },
    field("search", "Search", { maxlength: 200 }),
    field("tag", "Tag", { list: "known-tags" }),
    h(
      "datalist",
      { id: "known-tags" },
      tags.map(({ tag }) => h("option", { value: tag })),
    ),
    picker({ id: "state", label: "State", value: filter.state, onchange: (state) => setFilter({ state }) }, states),
    checkbox(Boolean(filter.in_texts), (on) => setFilter({ in_texts: on ? "true" : "" }), "In texts too"),
  );
}

function tally({ filter, ids, more, searched, total }) {
  if (total === undefined) return "Loading…";
  const scanning = filter.in_texts && filter.search;
  if (scanning && more)
    return `${number(ids.length)} found in the first ${number(searched)} of ${counted(total, "document")}`;
  const found = scanning ? ids.length : total;
  return found ? counted(found, "document") : "No document matches.";
}

function line(id) {
  const { heading, name, date, problem } = state.documents.get(id);
  const { list } = state;
  const mounted = (element) => {
    if (list.opened !== id) return;
    element.scrollIntoView({ block: "center" });
    list.opened = undefined;
  };
  const labels = [...labelsOf(id).values()];
  return h(
    "li",
    { key: id, mounted },
    h(
      "a",
      { href: `#document?id=${id}`, onclick: () => (list.opened = id) },
      h("span", { class: "title", dir: "auto" }, heading || name),
      sourceLine("span", date, h("span", {}, !name.startsWith("text:") && name)),
      h(
        "span",
        { class: "chips" },
        labels.map((label) => chip(label.tag, label.state, label.state === "written" && "by Graffiti")),
        problem && h("span", { class: "fault" }, `Page not read: ${problem}`),
      ),
    ),
  );
}
