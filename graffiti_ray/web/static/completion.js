// The box for adding a tag, which completes from the tags in use.

import { get } from "./api.js";
import { fill, fold, h, number } from "./dom.js";

const SHOWN = 6;
let known = [];
let loading;

/** Asks the server once, and again only if that failed. */
export function loadTags() {
  loading ??= get("tags").then(
    ({ tags }) => (known = tags.map((entry) => ({ ...entry, folded: fold(entry.tag) }))),
    () => (loading = undefined),
  );
  return loading;
}

function choicesFor(typed) {
  const folded = fold(typed);
  if (!folded) return [];
  const holding = known.filter((entry) => entry.folded.includes(folded));
  const exact = holding.filter((entry) => entry.folded === folded);
  const starting = holding.filter((entry) => entry.folded.startsWith(folded) && entry.folded !== folded);
  const inside = holding.filter((entry) => !entry.folded.startsWith(folded));
  const first = [...exact, ...starting].slice(0, SHOWN);
  const parts = typed.split(/[,，]/).map((part) => part.trim()).filter(Boolean);
  const fresh = exact.length || !parts.length ? [] : [{ tag: parts.join(", "), parts }];
  return [...first, ...fresh, ...inside.slice(0, SHOWN - first.length)];
}

function note({ parts, documents }) {
  if (!parts) return number(documents);
  return parts.length === 1 ? "new tag" : `${parts.length} tags`;
}

/** The spelling in use, or else this one, which the box completes from now on. */
function spelled(tag) {
  const folded = fold(tag);
  const found = known.find((entry) => entry.folded === folded);
  if (!found) known.push({ tag, folded, documents: 1 });
  return found?.tag ?? tag;
}

export function tagBox(id, onAdd) {
  const list = h("ul", { id: `${id}-choices`, role: "listbox", "aria-label": "Tags" });
  const input = h("input", {
    role: "combobox",
    placeholder: "Add a tag",
    "aria-label": "Add a tag",
    "aria-controls": list.id,
    "aria-autocomplete": "list",
    autocomplete: "off",
    autocapitalize: "none",
    enterkeyhint: "done",
  });
  let chosen = 0;

  function show(choices = choicesFor(input.value)) {
    const options = choices.map((choice, index) =>
      h(
        "li",
        {
          id: `${list.id}-${index}`,
          role: "option",
          "aria-selected": String(index === chosen),
          onmousedown: (event) => event.preventDefault(), // keeps the list open for the click
          onclick: () => add(choice),
        },
        h("span", {}, choice.tag),
        h("span", { class: "quiet" }, note(choice)),
      ),
    );
    fill(list, options).hidden = !options.length;
    input.setAttribute("aria-expanded", String(options.length > 0));
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
  }

  function add(choice) {
    input.value = "";
    input.blur();
    if (choice) (choice.parts ?? [choice.tag]).map(spelled).forEach(onAdd);
  }

  input.onfocus = () => loadTags().then(() => document.activeElement === input && show());
  input.onblur = () => show([]);
  input.oninput = () => {
    chosen = 0;
    show();
  };
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    const choices = choicesFor(input.value);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && choices.length) {
      chosen = (chosen + step + choices.length) % choices.length;
      show(choices);
    } else if (event.key === "Enter") add(choices[chosen]);
    else if (event.key === "Escape") add();
    else return;
    event.preventDefault();
  };
  show([]);
  return h("div", { class: "tag-box" }, input, h("kbd", {}, "T"), list);
}
