// Suggestions for any text or URL, and the bookmarklet that brings a page here.

import { post } from "./api.js";
import { Card, toEntry } from "./card.js";
import { byId, h, isWebUrl, toast } from "./dom.js";

const SHOWN_TAGS = 6;
const card = new Card(byId("try-card"));
const box = byId("try-text");
let latest;

/** Runs inside the page that the user is reading, so it works behind a sign-in too. */
function bookmarklet(address) {
  const main = document.querySelector("main") || document.querySelector("article") || document.body;
  const text = (String(getSelection()) || main.innerText).slice(0, 20000);
  const page = new URLSearchParams({ url: location.href, title: document.title, text });
  open(`${address}#try?${page}`, "_blank", "noopener");
}

const call = `(${bookmarklet})(${JSON.stringify(location.origin + location.pathname)})`;
byId("bookmarklet").href = `javascript:${encodeURIComponent(call)}`;
byId("bookmarklet").onclick = (event) => {
  event.preventDefault();
  toast("Drag it to your bookmarks bar, then click it on any page");
};

byId("try-form").onsubmit = (event) => {
  event.preventDefault();
  const typed = box.value.trim();
  document.activeElement.blur();
  ask(isWebUrl(typed) ? { url: typed } : { text: typed });
};
box.onkeydown = (event) => {
  const submits = event.ctrlKey || event.metaKey || isWebUrl(box.value.trim());
  if (event.key === "Escape") box.blur();
  if (event.key !== "Enter" || !submits) return;
  event.preventDefault();
  byId("try-form").requestSubmit();
};

async function ask(content) {
  latest = content;
  card.showMessage(h("p", {}, content.text ? "Reading…" : "Fetching…"));
  try {
    const result = await post("suggest", { ...content, k: SHOWN_TAGS, explain: true });
    if (latest !== content) return;
    const { url, title, text } = result;
    // What the bookmarklet or a paste brought may come from behind a sign-in.
    card.show(toEntry(result, { url, title, text, private: Boolean(content.text) }));
    if (result.notice) toast(result.notice);
  } catch (error) {
    if (latest === content) card.showMessage(h("p", { class: "fault" }, error.message));
  }
}

export const tryView = {
  element: byId("try-view"),
  press: (event) => card.press(event),
  enter(query) {
    const { url, title, text } = Object.fromEntries(query);
    if (url || text) {
      box.value = url ?? text;
      history.replaceState(null, "", "#try");
    }
    // Any site can link here, so a link alone never makes the server fetch anything.
    if (text) ask({ url, title, text });
    else if (!card.entry) box.focus();
  },
};
