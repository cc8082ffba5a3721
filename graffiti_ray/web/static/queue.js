// The queue of documents to review.

import { get } from "./api.js";
import { acceptInBulk } from "./bulk.js";
import { Card, toEntry } from "./card.js";
import { loadTags } from "./completion.js";
import { settled, undo } from "./decisions.js";
import { banner, byId, counted, fill, h, number } from "./dom.js";

const AHEAD = 10; // documents kept ready beyond the one on show
const list = byId("queue-list");
const card = new Card(byId("queue-card"), {
  changed: (entry) => entry.line && drawLine(entry),
  reveal: (entry) => queue.entries.includes(entry) ? go(queue.entries.indexOf(entry)) : reload(),
  finished: () => go(queue.at + 1),
});
let queue = { entries: [] };

byId("next").onclick = () => go(queue.at + 1);
byId("previous").onclick = () => go(queue.at - 1);
byId("undo").onclick = undo;
byId("bulk-button").onclick = () => acceptInBulk(reload);
list.parentElement.onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) load(queue.entries.length + 1);
};

export const queueView = (kind) => ({
  element: byId("queue-view"),
  enter: () => kind !== queue.kind && start(kind),
  press(event) {
    const step = { j: 1, arrowright: 1, k: -1, arrowleft: -1 }[event.key.toLowerCase()];
    if (step) go(queue.at + step);
    else if (event.key.toLowerCase() === "b" && kind === "untagged") acceptInBulk(reload);
    else return card.press(event);
    return true;
  },
});

export function reload() {
  if (queue.kind) start(queue.kind);
}

function start(kind) {
  queue = { kind, entries: [], at: 0, wanted: 0, more: true, searched: 0, total: 0 };
  byId("bulk-button").hidden = kind !== "untagged";
  fill(list);
  go(0);
}

function go(index) {
  queue.at = Math.max(0, Math.min(index, queue.entries.length));
  draw();
  scrollTo(0, 0);
  byId("queue-card").scrollTo(0, 0);
  load(queue.at + AHEAD);
}

async function load(wanted) {
  const mine = queue;
  mine.wanted = Math.max(mine.wanted, wanted);
  if (mine.loading) return;
  mine.loading = true;
  try {
    await settled();
    while (mine === queue && mine.more && mine.entries.length < mine.wanted) {
      const page = await get("queue", { kind: mine.kind, ...mine.cursor });
      if (mine !== queue) return;
      const { searched, total, after } = page;
      Object.assign(mine, { searched, total, more: after !== null, cursor: { after } });
      page.items.forEach(append);
      if (card.entry) drawPosition();
      else draw();
      loadTags();
    }
  } catch (error) {
    banner(error.message);
  } finally {
    mine.loading = false;
  }
}

function append(item) {
  const entry = toEntry(item, { id: item.id });
  const index = queue.entries.push(entry) - 1;
  entry.line = h("button", { type: "button", tabindex: -1, onclick: () => go(index) });
  drawLine(entry);
  list.append(h("li", {}, entry.line));
}

function drawLine({ line, rows, title, text, name }) {
  const decided = rows.some((row) => row.decision);
  const shown = rows.filter((row) => (decided ? row.decision : row.doubtful || row.verdict === "yes"));
  line.classList.toggle("decided", decided);
  fill(
    line,
    h("span", { class: "title" }, title || text.slice(0, 100) || name),
    h("span", { class: "hint" }, shown.map((row) => h("bdi", { class: row.decision ?? (row.doubtful && "doubt") }, row.tag))),
  );
}

function draw() {
  const entry = queue.entries[queue.at];
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  entry?.line.setAttribute("aria-current", "true");
  entry?.line.scrollIntoView({ block: "nearest" });
  if (entry) card.show(entry);
  else card.showMessage(ending());
  drawPosition();
}

function drawPosition() {
  const { at, entries, kind, more, total } = queue;
  const size = kind === "untagged" && more ? number(total) : `${number(entries.length)}${more ? "+" : ""}`;
  fill(byId("position"), at < entries.length && `${number(at + 1)} of ${size}`);
  byId("previous").disabled = at === 0;
  byId("next").disabled = at >= entries.length;
}

function ending() {
  const { entries, kind, more, searched, total } = queue;
  if (more) {
    return h("p", {}, total ? `Looked through ${number(searched)} of ${counted(total, "document")}…` : "Loading…");
  }
  const decided = entries.filter((entry) => entry.rows.some((row) => row.decision)).length;
  const nothing = kind === "untagged" ? "Every document has a tag" : "No document looks mis-tagged";
  return [
    h("h1", {}, entries.length ? "That was the last one" : nothing),
    entries.length > 0 && h("p", {}, `You decided on ${number(decided)} of ${counted(entries.length, "document")}.`),
    h("p", {}, h("code", {}, "graffiti apply"), " writes accepted tags back to your files or app."),
    h("button", { type: "button", onclick: reload }, "Look again"),
  ];
}
