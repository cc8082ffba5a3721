// What surrounds every view: the tabs, the model's state and the messages.

import { byId, h } from "./dom.js";
import { button, key, sentence } from "./parts.js";
import { state } from "./state.js";
import { counted, number } from "./words.js";

const TABS = {
  untagged: "Untagged",
  written: "Unreviewed",
  doubtful: "Doubtful",
  documents: "Documents",
  topics: "Topics",
  apply: "Apply",
  try: "Try",
  workers: "Workers",
};
const NOT_CONNECTED = "Not connected. Is `graffiti serve` still running? The page keeps trying.";

export function frame(currentTab, content) {
  const banner = state.banner || (!state.connected && NOT_CONNECTED);
  return [
    h(
      "header",
      { class: "top" },
      h("span", { class: "brand" }, h("img", { src: "static/icon.svg", alt: "", width: 22, height: 22 }), "Graffiti"),
      h(
        "nav",
        { "aria-label": "Views" },
        Object.keys(TABS).map((name) => tab(name, name === currentTab)),
      ),
      h("span", { id: "model-state", class: "quiet" }, modelState()),
      button({ class: "plain keyboard-only", onclick: () => byId("help").showModal() }, "Keys ", key("?")),
    ),
    h("p", { id: "banner", class: "banner", role: "alert", hidden: !banner }, banner && sentence(banner)),
    h("main", { key: state.view }, content),
    h("div", { id: "toast", role: "status", class: state.toast && "shown" }, state.toast),
  ];
}

function tab(name, current) {
  const count = state.overview?.states[name];
  const attributes = { href: `#${name}`, "aria-current": current && "page" };
  return h(
    "a",
    attributes,
    `${TABS[name]} `,
    count > 0 && h("span", { id: `${name}-count`, class: "count" }, number(count)),
  );
}

function modelState() {
  if (!state.connected) return h("span", { class: "fault" }, "Not connected");
  if (!state.overview) return "";
  const { suggesting, training, states } = state.overview;
  if (training) return "Training…";
  if (!suggesting) return "No model yet";
  return states.tagged ? `Learnt from ${counted(states.tagged, "document")}` : "No tagged document yet";
}
