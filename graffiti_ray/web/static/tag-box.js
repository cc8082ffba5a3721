// The box for adding tags to the document in hand.

import { choicesFor } from "./completion.js";
import { settled } from "./decisions.js";
import { h } from "./dom.js";
import { addTyped } from "./hand.js";
import { refreshTags } from "./overview.js";
import { key } from "./parts.js";
import { state, update } from "./state.js";

export function tagBox() {
  const { hand } = state;
  const choices = hand.typing ? choicesFor(hand.typed) : [];
  const input = h("input", {
    id: "tag-input",
    role: "combobox",
    placeholder: "Add tags",
    "aria-label": "Add a tag",
    "aria-controls": "tag-choices",
    "aria-autocomplete": "list",
    "aria-expanded": String(choices.length > 0),
    "aria-activedescendant": choices.length > 0 && `tag-choice-${hand.option}`,
    autocomplete: "off",
    autocapitalize: "none",
    enterkeyhint: "done",
    value: hand.typed,
    oninput: ({ target }) => update(hand, { typed: target.value, option: 0 }),
    onfocus() {
      update(hand, { typing: true });
      settled().then(refreshTags);
    },
    onblur: () => update(hand, { typing: false, option: 0 }),
    onkeydown: (event) => !event.isComposing && press(event, choices) && event.preventDefault(),
  });
  const list = { id: "tag-choices", role: "listbox", "aria-label": "Tags", hidden: !choices.length };
  return h("div", { class: "tag-box" }, input, key("T"), h("ul", list, choices.map(option)));
}

function option({ tags, note }, index) {
  const attributes = {
    id: `tag-choice-${index}`,
    role: "option",
    "aria-selected": String(index === state.hand.option),
    onmousedown: (event) => event.preventDefault(), // keeps the list open for the click
    onclick() {
      update(state.hand, { option: index });
      finish();
    },
  };
  return h("li", attributes, h("bdi", {}, tags.join(", ")), h("span", { class: "quiet" }, note));
}

function finish() {
  addTyped();
  document.activeElement.blur();
}

/** True if the key meant something here. */
function press({ key, shiftKey }, choices) {
  const { hand } = state;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step && choices.length) update(hand, { option: (hand.option + step + choices.length) % choices.length });
  else if (key === "Tab" && !shiftKey && choices.length > 1) {
    const completes = !hand.option && choices[0].note.includes("new");
    update(hand, { typed: `${choices[completes ? 1 : hand.option].tags.join(", ")}, `, option: 0 });
  } else if (key === "Enter") finish();
  else if (key === "Escape") {
    update(hand, { typed: "" });
    finish();
  } else return false;
  return true;
}
