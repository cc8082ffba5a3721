// What applying would change, with what a person decided apart from what nobody looked at.

import { h } from "./dom.js";
import { button, chip, fault, quiet } from "./parts.js";
import { state, update } from "./state.js";
import { counted, number, percent } from "./words.js";

const FIRST = 8;
const MORE = 200;

/** `apply(reviewedOnly)` is null while something is being written. */
export function diffSections({ changes, unsure, problems }, apply) {
  const reviewed = changes
    .filter(({ added, removed }) => added.length || removed.length)
    .map((change) => ({
      ...change,
      chips: [
        ...change.removed.map((tag) => chip(tag, "rejected", "removed")),
        ...change.added.map((tag) => chip(tag, "accepted")),
      ],
    }));
  const unreviewed = changes
    .map((change) => ({
      ...change,
      chips: Object.entries(change.unreviewed).map(([tag, score]) => chip(tag, "written", score && percent(score))),
    }))
    .filter((change) => change.chips.length);
  const action = (reviewedOnly, primary, label) =>
    button({ class: primary && "primary", disabled: !apply, onclick: () => apply(reviewedOnly) }, label);
  return h(
    "div",
    { class: "stack diff" },
    !changes.length && h("p", {}, "There is nothing to write."),
    section("reviewed", "Reviewed", "You decided on these.", reviewed),
    section(
      "unreviewed",
      "Not reviewed",
      "Likely tags that nobody has looked at. Once written, they wait under Unreviewed, and teach nothing until you accept them.",
      unreviewed,
    ),
    unsure > 0 &&
      quiet(
        `${counted(unsure, "document")} would stay without a tag, as none is likely enough. `,
        h("a", { href: "#untagged" }, "Review them"),
      ),
    problems.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, `${counted(problems.length, "thing")} left out`),
        problems.slice(0, MORE).map(fault),
      ),
    changes.length > 0 &&
      h(
        "div",
        { class: "row actions" },
        reviewed.length > 0 && action(true, true, "Apply reviewed"),
        unreviewed.length > 0 && action(false, !reviewed.length, reviewed.length ? "Apply both" : "Apply unreviewed"),
      ),
  );
}

function section(id, title, about, changes) {
  const { shown } = state.applying;
  const count = shown[id] ?? FIRST;
  const tags = changes.reduce((sum, change) => sum + change.chips.length, 0);
  return (
    changes.length > 0 &&
    h(
      "section",
      { id, class: "stack" },
      h(
        "div",
        {},
        h("h2", {}, `${title}: ${counted(tags, "change")} to ${counted(changes.length, "document")}`),
        quiet(about),
      ),
      h("ol", { class: "listing" }, changes.slice(0, count).map(line)),
      changes.length > count &&
        button(
          { onclick: () => update(shown, { [id]: count + MORE }) },
          `Show more (${number(changes.length - count)})`,
        ),
    )
  );
}

function line({ id, name, title, kept, chips }) {
  const parts = [
    h("span", { class: "title", dir: "auto" }, title || name),
    h(
      "span",
      { class: "chips" },
      kept.map((tag) => chip(tag, "given")),
      chips,
    ),
  ];
  return h("li", {}, h("a", { href: `#document?id=${id}`, title: name }, parts));
}
