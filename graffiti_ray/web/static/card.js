// The document in hand, drawn with its tags and their evidence.

import { byId, h } from "./dom.js";
import { marked, reasons } from "./evidence.js";
import { acceptLikely, choose, currentRows, guardAgainstDoubleClick, likelyRows, toggle, whenReady } from "./hand.js";
import { button, fault, key, link, quiet, sourceLine, waiting } from "./parts.js";
import { state } from "./state.js";
import { tagBox } from "./tag-box.js";
import { counted, isWebUrl, percent } from "./words.js";

const NUMBERED = 9;

/** `next`, if given, moves on from this document. */
export function card(next) {
  const { hand } = state;
  const document = state.documents.get(hand.key);
  const rows = hand.rows ? currentRows() : [];
  const chosen = rows[hand.chosen];
  const none = hand.rows && h("li", { class: "quiet" }, "No suggestions for this one.");
  return h(
    "article",
    { class: "card", key: hand.key },
    hand.rows ? heading(document, chosen?.explanation) : h("header", {}, fault(hand.fault) || waiting("Loading…")),
    h(
      "div",
      { class: "panel" },
      h("ol", { class: "tags", "aria-label": "Tags" }, rows.length ? rows.map(tagRow) : none),
      tagBox(),
      hand.rows && finishButton(next),
      h("div", { class: "why" }, reasons(chosen)),
    ),
    hand.rows && text(document, chosen),
  );
}

/** What the key does to the card, if anything. */
export function cardAction(event, next) {
  if (!state.hand) return;
  if (event.key.toLowerCase() === "t") return () => byId("tag-input").focus();
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
  const actions = {
    arrowdown: () => choose(state.hand.chosen + 1),
    arrowup: () => choose(state.hand.chosen - 1),
    a: () => toggle(state.hand.chosen, "accept", { advance: 1 }),
    r: () => toggle(state.hand.chosen, "reject", { advance: 1 }),
    enter() {
      acceptLikely();
      next?.();
    },
    o() {
      const { url } = state.documents.get(state.hand.key);
      if (isWebUrl(url)) open(url, "_blank", "noreferrer");
    },
  };
  const action = digit
    ? () => toggle(digit - 1, event.shiftKey ? "reject" : "accept")
    : actions[event.key.toLowerCase()];
  // A key that is held down must not decide for a whole queue.
  return action && (() => (!event.repeat || event.key.startsWith("Arrow")) && whenReady(action));
}

function heading({ title, url, name, date }, explanation) {
  const address = url ?? (name.startsWith("text:") ? "" : name);
  return h(
    "header",
    {},
    title && h("h1", { dir: "auto" }, marked(title, "title", explanation)),
    sourceLine("p", date, address && link(url, address)),
  );
}

function text({ text, problem }, chosen) {
  const absent = problem ? `The page was not read: ${problem}.` : "Only its title and address are known.";
  // On a phone the text has a small frame of its own.
  const mounted = (frame) => (frame.scrollTop = (frame.querySelector("mark")?.offsetTop ?? 0) - frame.clientHeight / 2);
  const attributes = { class: "text", dir: "auto", key: chosen?.tag, mounted };
  return h("div", attributes, text ? marked(text, "text", chosen?.explanation) : quiet(absent));
}

function finishButton(next) {
  const likely = likelyRows().length;
  const onclick = ({ detail: clicks }) => {
    if (clicks > 1) return;
    acceptLikely();
    next?.();
    if (clicks) guardAgainstDoubleClick();
  };
  const label = likely ? `Accept ${counted(likely, "likely tag")} ` : "Next document ";
  return button({ class: "primary", hidden: !likely && !next, disabled: state.hand.guarded, onclick }, label, key("↵"));
}

function tagRow(row, index) {
  const { hand } = state;
  const scored = row.score !== undefined;
  const held = row.was && row.was !== "rejected";
  const decisionButton = (decision, symbol, verb) => {
    const attributes = {
      class: decision,
      title: verb,
      "aria-label": `${verb} ${row.tag}`,
      "aria-pressed": String(row.state === `${decision}ed`),
      disabled: hand.guarded,
      onclick: ({ detail: clicks }) => toggle(index, decision, { doubled: clicks > 1 }),
    };
    return button(attributes, symbol);
  };
  const kinds = [row.verdict, row.state, row.doubtful && "doubtful"].filter(Boolean);
  return h(
    "li",
    { class: kinds.join(" "), "aria-current": index === hand.chosen && "true" },
    button(
      { class: "pick", title: "Show the evidence", onclick: () => choose(index) },
      key(index < NUMBERED ? String(index + 1) : "·"),
      h("span", { class: "name" }, h("bdi", {}, row.tag), note(row) && h("small", {}, note(row))),
      scored && h("span", { class: "score" }, percent(row.score)),
      scored && h("progress", { value: row.score, "aria-hidden": "true" }),
    ),
    decisionButton("accept", "✓", held ? "Keep" : "Accept"),
    decisionButton("reject", "✕", held ? "Remove" : "Reject"),
  );
}

function note(row) {
  if (row.doubtful) return "doubted";
  if (row.added) return "yours";
  return { given: "has it", written: "by Graffiti" }[row.was] ?? (row.new && "new");
}
