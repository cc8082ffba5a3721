// What is so while a collection is not ready for review, and the next step.

import { h } from "./dom.js";
import { runCommand } from "./overview.js";
import { button, buttonLink, message, sentence } from "./parts.js";
import { state } from "./state.js";

const NOTHING_YET =
  "Add an export of your bookmarks, a blog or a folder of notes with `graffiti add SOURCE`. They show up here by themselves.";

export const emptyStore = () => message("No documents yet", NOTHING_YET, buttonLink("#try", "Tag a page or a text"));

/** `[title, text, action]`, or nothing if all is ready. */
export function nextStep(overview = state.overview) {
  const { documents, tags, suggesting, training, failure } = overview;
  if (!documents) return;
  if (!tags)
    return [
      "No tags yet",
      "Graffiti can propose topics for this collection.",
      buttonLink("#topics", "Choose topics", "primary"),
    ];
  if (suggesting) return;
  if (training) return ["Training the first model", "Suggestions appear as soon as it is ready."];
  const train = button({ class: "primary", onclick: () => runCommand("train") }, "Train now");
  return failure ? ["Training failed", failure, train] : ["No model yet", "Suggestions need one.", train];
}

/** Once the step is taken it keeps its room, until the card below it goes. */
export function nextStepStrip() {
  const step = nextStep();
  const [title, text, action] = step ?? nextStep(state.hand?.overview) ?? [];
  return (
    title &&
    h(
      "div",
      { class: step ? "strip" : "strip over" },
      h("p", {}, h("strong", {}, `${title}. `), sentence(text)),
      action,
    )
  );
}
