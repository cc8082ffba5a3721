// Suggestions for any text or URL.

import { post } from "./api.js";
import { BOOKMARKLET, unpack } from "./bookmarklet.js";
import { card, cardAction } from "./card.js";
import { settled, undo } from "./decisions.js";
import { h } from "./dom.js";
import { nextStepStrip } from "./guidance.js";
import { takeInHand } from "./hand.js";
import { button, fault, key, quiet, undoButton, waiting } from "./parts.js";
import { load, remember, state, toast, update } from "./state.js";
import { isWebUrl } from "./words.js";

let tried = 0;

export const tryView = {
  enter(query) {
    const { url, title, text, html, selection } = Object.fromEntries(query);
    if (url || text) {
      update(state, { trial: { typed: url ?? text } });
      history.replaceState(null, "", "#try");
    }
    // Any site can link here, so a link alone never makes the server fetch anything.
    if (text || html) ask({ url, title, text, selection }, html);
    else takeInHand(state.trial.key);
  },
  action: cardAction,
  draw,
};

function submit() {
  const typed = state.trial.typed.trim();
  if (!typed) return toast("Paste a text or an address first");
  document.activeElement.blur();
  ask(isWebUrl(typed) ? { url: typed } : { text: typed });
}

function ask(asked, packedHtml) {
  const trial = { typed: state.trial.typed, fetching: !asked.text && !packedHtml };
  takeInHand();
  update(state, { trial });
  load(trial, async () => {
    await settled();
    const { revision } = state;
    const html =
      packedHtml &&
      (await unpack(packedHtml).catch(() =>
        Promise.reject(new Error("This link is damaged: click the bookmarklet again.")),
      ));
    // What the bookmarklet or a paste brought may come from behind a sign-in.
    const { item, page, notice } = await post("review", { ...asked, html, private: !trial.fetching }).catch(
      inPlainWords,
    );
    const stored = item.id !== null;
    const key = stored && !asked.selection ? item.id : `tried ${++tried}`;
    const content = stored
      ? { id: item.id }
      : { url: asked.url, title: item.title, text: page, private: !trial.fetching };
    remember(key, { ...item, revision, stored, ...(key !== item.id && { content, selection: asked.selection }) });
    update(trial, { key, notice });
    if (trial === state.trial && state.view === "try") takeInHand(key);
  });
}

function inPlainWords(error) {
  if (error.status === 413) error.message = "That text is too long. Try a part of it.";
  throw error;
}

function draw() {
  const { trial, hand } = state;
  const box = h("textarea", {
    id: "try-text",
    rows: 4,
    placeholder: "Paste a text, or a page's address",
    value: trial.typed,
    mounted: (element) => !hand && !trial.loading && element.focus(),
    oninput: ({ target }) => update(trial, { typed: target.value }),
    onkeydown(event) {
      if (event.key === "Escape") event.target.blur();
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || isWebUrl(trial.typed.trim()))) return;
      event.preventDefault();
      submit();
    },
  });
  const drag = (event) => {
    event.preventDefault();
    toast("Drag it to your bookmarks bar, then click it on any page");
  };
  return h(
    "section",
    { class: "sheet" },
    h(
      "div",
      { class: "stack" },
      h("label", { for: "try-text" }, h("h1", {}, "Try any text or URL")),
      box,
      h("div", { class: "row" }, button({ class: "primary", onclick: submit }, "Suggest tags ", key("Ctrl ↵"))),
    ),
    nextStepStrip(),
    h(
      "div",
      { id: "try-card" },
      hand
        ? [standing(), card()]
        : fault(trial.fault) || (trial.loading && waiting(trial.fetching ? "Fetching…" : "Reading…")),
    ),
    hand && trial.notice && quiet(trial.notice),
    quiet(
      "To tag the page that you are reading, drag ",
      h("a", { id: "bookmarklet", class: "button", href: BOOKMARKLET, onclick: drag }, "Tag with Graffiti"),
      " to your bookmarks bar.",
    ),
  );
}

function standing() {
  const { stored, selection } = state.documents.get(state.hand.key);
  const selected = selection ? " The suggestions are for your selection, and decisions for the whole page." : "";
  return h(
    "div",
    { class: "row standing" },
    quiet(
      stored ? "This document is in your collection." : "Nothing is stored until you accept or reject a tag.",
      selected,
    ),
    undoButton(() => undo()),
  );
}
