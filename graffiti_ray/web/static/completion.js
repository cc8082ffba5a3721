// What a typed text may mean, given the tags in use.

import { state } from "./state.js";
import { counted, fold, splitTags } from "./words.js";

const SHOWN = 6;

const known = (typed) => {
  const folded = fold(typed);
  return state.tags.find((entry) => entry.folded === folded);
};
const spelled = (typed) => known(typed)?.tag ?? typed;

/**
 * Choices `{tags, note}`, of which Enter takes the first. One tag is taken as typed: `java` is
 * not `javascript`. A list has no Enter for each tag, so there `secur` is `security`.
 */
export function choicesFor(text) {
  const parts = splitTags(text);
  if (!parts.length) return [];
  if (known(text)) return choices([[spelled(text)], ...completions(text).map((tag) => [tag])]);
  const asTyped = parts.map(spelled);
  const first = parts.length > 1 ? parts.map(completed) : asTyped;
  const others = completions(parts.at(-1)).map((tag) => [...first.slice(0, -1), tag]);
  return choices([first, ...others, asTyped]);
}

/** The tags that start with it, and then those that hold it. */
function completions(typed) {
  const folded = fold(typed);
  const holding = state.tags.filter((entry) => entry.folded !== folded && entry.folded.includes(folded));
  const later = (entry) => Number(!entry.folded.startsWith(folded));
  return holding
    .sort((one, other) => later(one) - later(other))
    .slice(0, SHOWN - 1)
    .map((entry) => entry.tag);
}

/** The only tag that starts with it, if it spells out most of that. */
function completed(typed) {
  const folded = fold(typed);
  const starting = state.tags.filter((entry) => entry.folded.startsWith(folded));
  return starting.length === 1 && 2 * folded.length > starting[0].folded.length ? starting[0].tag : spelled(typed);
}

function choices(lists) {
  const distinct = new Map(lists.map((tags) => [tags.join("\n"), tags]));
  return [...distinct.values()].map((tags) => ({ tags, note: note(tags) }));
}

function note(tags) {
  const fresh = tags.filter((tag) => !known(tag)).length;
  if (tags.length === 1) return fresh ? "new tag" : counted(known(tags[0]).documents, "document");
  return fresh ? counted(fresh, "new tag") : counted(tags.length, "tag");
}
