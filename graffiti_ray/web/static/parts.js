// Small pieces that several views draw.

import { h } from "./dom.js";
import { state } from "./state.js";
import { isWebUrl } from "./words.js";

export const button = (attributes, ...children) => h("button", { type: "button", ...attributes }, children);
export const buttonLink = (href, text, kind = "") => h("a", { href, class: `button ${kind}` }, text);
export const key = (name) => h("kbd", {}, name);
export const undoButton = (onclick) =>
  button({ id: "undo", disabled: !state.history.length, onclick }, "Undo ", key("U"));
export const quiet = (...children) => h("p", { class: "quiet" }, children);
export const waiting = (text) => h("p", { class: "quiet waiting" }, text);
export const fault = (text) => text && h("p", { class: "fault", role: "alert" }, sentence(text));
export const sourceLine = (element, date, address) =>
  h(element, { class: "source quiet" }, date && h("time", {}, date.slice(0, 10)), address);
export const chip = (tag, kind, note) =>
  h("span", { class: `chip ${kind}` }, h("bdi", {}, tag), note && h("small", {}, note));

/** The server marks commands with backquotes. */
export const sentence = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** A stored URL may be `javascript:` or a path, so only web addresses become links. */
export function link(url, text) {
  if (!isWebUrl(url)) return h("span", {}, text);
  return h("a", { href: url, target: "_blank", rel: "noreferrer" }, text);
}

export function checkbox(checked, onchange, ...label) {
  const input = h("input", { type: "checkbox", checked, onchange: ({ target }) => onchange(target.checked) });
  return h("label", { class: "check" }, input, h("span", {}, label));
}

/** `options` are pairs of a value and its label. */
export function picker({ id, label, value, onchange }, options) {
  return h(
    "select",
    { id, "aria-label": label, value, onchange: ({ target }) => onchange(target.value) },
    options.map(([value, text]) => h("option", { value }, text)),
  );
}

/** In place of a view's content: what is so, and what to do next. */
export function message(title, text, ...actions) {
  return h(
    "div",
    { class: "empty" },
    h("h1", {}, title),
    h("p", {}, sentence(text)),
    h("div", { class: "row" }, actions),
  );
}

/** Open for as long as it is drawn. */
export function dialog(id, title, onclose, ...children) {
  const attributes = {
    id,
    key: id,
    "aria-labelledby": `${id}-title`,
    onclose,
    mounted: (element) => element.showModal(),
  };
  return h("dialog", attributes, h("div", { class: "stack" }, h("h2", { id: `${id}-title` }, title), children));
}
