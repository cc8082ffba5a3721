// Accepting every suggestion above a confidence, after a look at what that means.

import { get } from "./api.js";
import { save, settled } from "./decisions.js";
import { h } from "./dom.js";
import { addTyped } from "./hand.js";
import { button, dialog, fault } from "./parts.js";
import { load, state, toast, update } from "./state.js";
import { counted, lookedThrough, percent } from "./words.js";

const SAMPLE = 5;
const close = () => update(state, { bulk: null });

/** `accepted` is called when the queue has changed. */
export function openBulk(accepted) {
  const bulk = { items: [], searched: 0, total: 0, more: true, level: 85, accepted };
  addTyped();
  update(state, { bulk });
  load(bulk, async () => {
    await settled();
    while (bulk.more && bulk === state.bulk) {
      const { items, after, searched, total } = await get("queue", { kind: "confident", after: bulk.after });
      update(bulk, { items: bulk.items.concat(items), after, searched, total, more: after !== null });
    }
  });
}

export function bulkDialog() {
  const { bulk } = state;
  const items = chosen();
  const pairs = items.flatMap((item) => item.tags.map((tag) => ({ item, ...tag })));
  const weakest = pairs.sort((one, other) => one.score - other.score).slice(0, SAMPLE);
  const progress = bulk.total ? lookedThrough(bulk.searched, bulk.total) : "Looking…";
  const summary = bulk.more ? progress : [h("strong", {}, `${amount(items)}.`), pairs.length > 0 && " The least sure:"];
  const ready = !bulk.more && items.length > 0;
  const slider = h("input", {
    id: "bulk-level",
    type: "range",
    min: 50,
    max: 99,
    autofocus: true,
    value: String(bulk.level),
    oninput: ({ target }) => update(bulk, { level: target.valueAsNumber }),
    onkeydown: ({ key }) => key === "Enter" && ready && accept(),
  });
  return dialog(
    "bulk",
    "Accept in bulk",
    close,
    h(
      "label",
      { for: "bulk-level" },
      "In all untagged documents, accept each tag that scores at least ",
      h("output", {}, `${bulk.level}%`),
    ),
    slider,
    fault(bulk.fault) || h("p", { id: "bulk-summary", role: "status" }, summary),
    h("ul", { class: "sample" }, weakest.map(sampleLine)),
    h(
      "div",
      { class: "row end" },
      button({ onclick: close }, "Cancel"),
      button({ class: "primary", disabled: !ready, onclick: accept }, "Accept"),
    ),
  );
}

function sampleLine({ item, tag, score }) {
  return h(
    "li",
    {},
    h("span", {}, item.title || item.name),
    h("bdi", {}, tag),
    h("span", { class: "quiet" }, percent(score)),
  );
}

function chosen() {
  const { items, level } = state.bulk;
  const sure = (item) => ({ ...item, tags: item.tags.filter((tag) => tag.score * 100 >= level) });
  return items.map(sure).filter((item) => item.tags.length);
}

function amount(items) {
  const tags = items.reduce((sum, item) => sum + item.tags.length, 0);
  return `${counted(tags, "tag")} for ${counted(items.length, "document")}`;
}

function accept() {
  const items = chosen();
  toast("Saving…");
  save(
    items.map((item) => ({ key: item.id, accept: item.tags.map(({ tag }) => tag) })),
    `accepted ${amount(items)}`,
  );
  state.bulk.accepted();
  close();
}
