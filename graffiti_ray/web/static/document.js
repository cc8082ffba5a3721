// One stored document, to change its decisions or remove it.

import { post } from "./api.js";
import { card, cardAction } from "./card.js";
import { forgetSteps, settled, undo } from "./decisions.js";
import { listAddress } from "./documents.js";
import { h } from "./dom.js";
import { takeInHand } from "./hand.js";
import { noteChange } from "./overview.js";
import { button, buttonLink, dialog, fault, undoButton } from "./parts.js";
import { load, outdateQueue, state, toast, update } from "./state.js";

const reveal = (keys) => keys.length === 1 && Number.isInteger(keys[0]) && (location.hash = `#document?id=${keys[0]}`);
const cancel = () => update(state, { removal: null });

export const documentView = {
  tab: "documents",
  enter: (query) => takeInHand(Number(query.get("id"))),
  action: (event) => (event.key === "Escape" ? () => (location.hash = listAddress()) : cardAction(event)),
  reveal,
  draw: () =>
    h(
      "section",
      { class: "queue bare" },
      h("div", { id: "document-card" }, card()),
      h(
        "footer",
        { class: "bar" },
        buttonLink(listAddress(), "← Documents"),
        undoButton(() => undo(reveal)),
        h("span", { class: "spacer" }),
        button(
          { class: "danger", disabled: !state.hand.rows, onclick: () => update(state, { removal: {} }) },
          "Remove document",
        ),
      ),
      state.removal && removalDialog(),
    ),
};

function removalDialog() {
  return dialog(
    "removal",
    "Remove this document?",
    cancel,
    h(
      "p",
      {},
      "Graffiti forgets its text and your decisions on it, and this cannot be undone. Your own files and apps stay as they are.",
    ),
    fault(state.removal.fault),
    h(
      "div",
      { class: "row end" },
      button({ onclick: cancel, autofocus: true }, "Cancel"),
      button({ class: "danger", onclick: () => load(state.removal, remove) }, "Remove"),
    ),
  );
}

async function remove() {
  const { hand, list } = state;
  update(hand, { typed: "" });
  await settled();
  if (state.documents.get(hand.key).stored !== false) await post("remove", { id: hand.key });
  forgetSteps((step) => step.keys.every((key) => key === hand.key));
  if (list?.ids.includes(hand.key))
    update(list, { ids: list.ids.filter((id) => id !== hand.key), total: list.total - 1 });
  update(state, { removal: null });
  outdateQueue();
  noteChange();
  toast("Removed the document");
  location.replace(listAddress());
}
