// One document with its tags, and what a person can do to them.

import { tagBox } from "./completion.js";
import { save } from "./decisions.js";
import { counted, fill, fold, h, isWebUrl, link, percent } from "./dom.js";
import { marked } from "./evidence.js";

const NUMBERED = 9;
const ALWAYS_SHOWN = 3;
const WORTH_A_LOOK = 0.03;
const PAST = { accept: "accepted", reject: "rejected", clear: "cleared" };

/** `subject` names the document in feedback. Doubted tags come first. */
export function toEntry(item, subject) {
  const held = (item.held ?? []).map((tag) => ({ ...tag, held: true }));
  const offered = item.tags.filter((tag, rank) => rank < ALWAYS_SHOWN || tag.score >= WORTH_A_LOOK);
  const rows = [...held.filter((tag) => tag.doubtful), ...offered, ...held.filter((tag) => !tag.doubtful)];
  return { ...item, subject, rows, chosen: 0 };
}

export class Card {
  /** Hooks: `changed(entry)` after any decision, `reveal(entry)` after an undo, and `finished()`. */
  constructor(container, hooks = {}) {
    Object.assign(this, { container, hooks });
    this.heading = h("header");
    this.text = h("div", { class: "text", dir: "auto" });
    this.rows = h("ol", { class: "tags", "aria-label": "Tags" });
    this.box = tagBox(container.id, (tag) => this.add(tag));
    this.finish = h("button", { type: "button", class: "primary", onclick: () => this.acceptLikely() });
    this.why = h("div", { class: "why" });
    const panel = h("div", { class: "panel" }, this.rows, this.box, this.finish, this.why);
    this.article = h("article", { class: "card" }, this.heading, panel, this.text);
  }

  show(entry) {
    this.entry = entry;
    if (!this.article.isConnected) fill(this.container, this.article);
    this.render();
  }

  showMessage(...children) {
    this.entry = undefined;
    fill(this.container, children.length > 0 && h("div", { class: "empty" }, children));
  }

  /** True if the key meant something here. */
  press(event) {
    const entry = this.entry;
    if (!entry) return false;
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
    const actions = {
      arrowdown: () => this.choose(entry.chosen + 1),
      arrowup: () => this.choose(entry.chosen - 1),
      a: () => this.toggle(entry.chosen, "accept", 1),
      r: () => this.toggle(entry.chosen, "reject", 1),
      enter: () => this.acceptLikely(),
      t: () => this.box.firstChild.focus(),
      o: () => isWebUrl(entry.url) && open(entry.url, "_blank", "noreferrer"),
    };
    const action = digit
      ? () => this.toggle(digit - 1, event.shiftKey ? "reject" : "accept")
      : actions[event.key.toLowerCase()];
    // A key that is held down must not decide for a whole queue.
    if (!event.repeat || event.key.startsWith("Arrow")) action?.();
    return Boolean(action);
  }

  choose(index) {
    this.entry.chosen = Math.max(0, Math.min(index, this.entry.rows.length - 1));
    this.render();
  }

  toggle(index, decision, advance = 0) {
    const row = this.entry.rows[index];
    if (!row) return;
    this.decide([row], row.decision === decision ? "clear" : decision);
    this.choose(index + advance);
  }

  add(tag) {
    const { rows } = this.entry;
    let index = rows.findIndex((row) => fold(row.tag) === fold(tag));
    if (index < 0) index = rows.push({ tag, added: true }) - 1;
    if (rows[index].decision !== "accept") this.decide([rows[index]], "accept");
    this.choose(index);
  }

  likely() {
    return this.entry.rows.filter((row) => row.verdict === "yes" && !row.decision);
  }

  acceptLikely() {
    if (this.likely().length) this.decide(this.likely(), "accept");
    this.render();
    this.hooks.finished?.();
  }

  decide(rows, decision) {
    const entry = this.entry;
    const before = rows.map((row) => row.decision);
    const tags = rows.map((row) => row.tag);
    for (const row of rows) row.decision = decision === "clear" ? undefined : decision;
    this.hooks.changed?.(entry);
    save([{ ...entry.subject, [decision]: tags }], `${PAST[decision]} ${tags.join(", ")}`, {
      revert: () => {
        rows.forEach((row, index) => (row.decision = before[index]));
        entry.chosen = entry.rows.indexOf(rows[0]);
        this.hooks.changed?.(entry);
        if (this.entry === entry) this.render();
      },
      reveal: () => this.hooks.reveal?.(entry),
    });
  }

  render() {
    const { rows, chosen, title, text, url, name, date, problem } = this.entry;
    const explanation = rows[chosen]?.explanation;
    const address = url ?? (name?.startsWith("text:") ? "" : name);
    fill(
      this.heading,
      title && h("h1", { dir: "auto" }, marked(title, "title", explanation)),
      h("p", { class: "source quiet" }, date && h("time", {}, date.slice(0, 10)), address && link(url, address)),
    );
    const absent = problem ? `The page was not read: ${problem}.` : "Only its title and address are known.";
    fill(this.text, text ? marked(text, "text", explanation) : h("p", { class: "quiet" }, absent));
    // On a phone the text has a small frame of its own.
    this.text.scrollTop = (this.text.querySelector("mark")?.offsetTop ?? 0) - this.text.clientHeight / 2;
    const focused = [...this.rows.querySelectorAll("button")].indexOf(document.activeElement);
    fill(this.rows, rows.map((row, index) => this.row(row, index)));
    if (!rows.length) fill(this.rows, h("li", { class: "quiet" }, "No suggestions for this one."));
    this.rows.querySelectorAll("button")[focused]?.focus();
    const likely = this.likely().length;
    const label = likely ? `Accept ${counted(likely, "likely tag")}` : "Next document";
    fill(this.finish, `${label} `, h("kbd", {}, "↵")).hidden = !likely && !this.hooks.finished;
    fill(this.why, reasons(rows[chosen]));
  }

  row(row, index) {
    const scored = row.score !== undefined;
    const note = row.doubtful ? "doubted" : row.held ? "has it" : row.added ? "yours" : row.new && "new";
    const button = (decision, symbol, verb) =>
      h(
        "button",
        {
          type: "button",
          class: decision,
          title: verb,
          "aria-label": `${verb} ${row.tag}`,
          "aria-pressed": String(row.decision === decision),
          onclick: () => this.toggle(index, decision),
        },
        symbol,
      );
    const states = [row.verdict, PAST[row.decision], row.doubtful && "doubtful"];
    return h(
      "li",
      { class: states.filter(Boolean).join(" "), "aria-current": index === this.entry.chosen && "true" },
      h(
        "button",
        { type: "button", class: "pick", title: "Show the evidence", onclick: () => this.choose(index) },
        h("kbd", {}, index < NUMBERED ? String(index + 1) : "·"),
        h("span", { class: "name" }, h("bdi", {}, row.tag), note && h("small", {}, note)),
        scored && h("span", { class: "score" }, percent(row.score)),
        scored && h("progress", { value: row.score, "aria-hidden": "true" }),
      ),
      button("accept", "✓", row.held ? "Keep" : "Accept"),
      button("reject", "✕", row.held ? "Remove" : "Reject"),
    );
  }
}

function reasons(row) {
  if (row?.doubtful) return h("p", {}, `The model usually recognises “${row.tag}”, and sees no sign of it here.`);
  const { terms = [], mentions = [], similar = [] } = row?.explanation ?? {};
  const found = [
    mentions.length && h("p", {}, h("mark", { class: "mention" }, "Named"), " in the document"),
    terms.length && h("p", { class: "terms" }, terms.map((term) => h("mark", { class: "term" }, term))),
    similar.length && [
      h("h3", {}, "Similar documents with this tag"),
      h("ul", {}, similar.map((other) => h("li", {}, link(other.url, other.title || other.url || "Untitled")))),
    ],
  ].filter(Boolean);
  return found.length > 0 && [h("h2", {}, "Why ", h("bdi", {}, row.tag)), found];
}
