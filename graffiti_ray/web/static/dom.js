// Building the page. Strings always become text nodes, never markup.

const TOAST_MS = 4000;
let toastTimer;

export const byId = (id) => document.getElementById(id);

export function h(name, attributes = {}, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

/** Replaces the children. Lists are flattened, and false, null and "" left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (score) => `${Math.round(score * 100)}%`;
export const fold = (tag) => tag.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
export const isWebUrl = (text) => /^https?:\/\/\S+$/i.test(text ?? "");

/** A stored URL may be `javascript:` or a path, so only web addresses become links. */
export function link(url, text) {
  if (!isWebUrl(url)) return h("span", {}, text);
  return h("a", { href: url, target: "_blank", rel: "noreferrer" }, text);
}

export function toast(message) {
  const box = fill(byId("toast"), message);
  box.classList.add("shown");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.classList.remove("shown"), TOAST_MS);
}

/** Stays until it is replaced, or cleared with no message. */
export function banner(message) {
  fill(byId("banner"), message).hidden = !message;
}
