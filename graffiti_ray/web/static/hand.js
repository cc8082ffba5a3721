// The document in hand, and what a person can do to it. Its rows are laid out once, when it
// arrives, so that nothing moves under the pointer while the model learns.

import { post } from "./api.js";
import { choicesFor } from "./completion.js";
import { decide, isSaving, settled } from "./decisions.js";
import { isDecision, labelsOf, load, remember, state, update } from "./state.js";
import { fold } from "./words.js";

const ALWAYS_SHOWN = 3;
const WORTH_A_LOOK = 0.03;
const DOUBLE_CLICK_MS = 500;

/** Takes up another document, or none. What was typed for the last one is saved. */
export function takeInHand(key) {
  if (state.hand?.key === key) return;
  addTyped();
  const hand = key === undefined ? null : { key, rows: null, chosen: 0, typed: "", option: 0, deferred: [] };
  update(state, { hand });
  loadHand();
}

/** Suggestions made before the last decision, or before the first model, are asked for again. */
export function loadHand() {
  const { hand } = state;
  if (!hand || (hand.rows && (hand.overview.suggesting || !state.overview.suggesting))) return;
  const known = state.documents.get(hand.key);
  if (known?.revision === state.revision && !isSaving()) return layOut(hand);
  load(hand, async () => {
    try {
      await settled();
      const { revision } = state;
      const { item } = await post("review", { ...(known?.content ?? { id: hand.key }), selection: known?.selection });
      remember(hand.key, { ...item, revision });
      layOut(hand);
    } catch (error) {
      if (error.status || !known?.tags) throw error;
      layOut(hand); // with no server, earlier suggestions beat none
    }
  });
}

function layOut(hand) {
  const { tags, held } = state.documents.get(hand.key);
  const labels = labelsOf(hand.key);
  const suggested = new Map(tags.map((tag) => [fold(tag.tag), tag]));
  const doubted = new Set(held.filter((tag) => tag.doubtful).map((tag) => tag.tag));
  const own = [...labels].map(([folded, { tag, state: was }]) => ({
    ...suggested.get(folded),
    tag,
    was,
    doubtful: doubted.has(tag),
  }));
  const kept = own.filter((row) => row.was !== "rejected" && !row.doubtful && row.score === undefined).length;
  const offered = tags.filter(
    (tag, rank) => !labels.has(fold(tag.tag)) && (rank + kept < ALWAYS_SHOWN || tag.score >= WORTH_A_LOOK),
  );
  const rows = [
    ...own.filter((row) => row.doubtful),
    ...own.filter((row) => !row.doubtful && row.was !== "rejected"),
    ...offered,
    ...own.filter((row) => row.was === "rejected"),
  ];
  const chosen = Math.max(
    0,
    rows.findIndex((row) => row.doubtful || !row.was || row.was === "written"),
  );
  update(hand, { rows, chosen, overview: state.overview });
  while (hand === state.hand && hand.deferred.length) hand.deferred.shift()();
}

/** A key that is pressed a moment before the card arrives is meant for that card. */
export function whenReady(action) {
  const { hand } = state;
  if (hand && !hand.rows && hand.loading) hand.deferred.push(action);
  else if (hand?.rows) action();
}

/** Those laid out, and then any that were added since, each with its label's present `state`. */
export function currentRows() {
  const { key, rows } = state.hand;
  const labels = labelsOf(key);
  const laidOut = new Set(rows.map((row) => fold(row.tag)));
  const added = [...labels].filter(([folded]) => !laidOut.has(folded)).map(([, { tag }]) => ({ tag, added: true }));
  return [...rows, ...added].map((row) => ({ ...row, state: labels.get(fold(row.tag))?.state }));
}

export const likelyRows = () =>
  currentRows().filter((row) => row.state === "written" || (!row.state && row.verdict === "yes"));

export function choose(index) {
  update(state.hand, { chosen: Math.max(0, Math.min(index, currentRows().length - 1)) });
}

/** A second time takes the decision back, unless it is the second half of a double click. */
export function toggle(index, decision, { advance = 0, doubled = false } = {}) {
  const rows = currentRows();
  const row = rows[index];
  if (!row) return;
  update(state.hand, { rows });
  const repeated = row.state === `${decision}ed`;
  const removes = decision === "reject" && row.state && row.state !== "rejected";
  if (!repeated) decideOn([row.tag], decision, removes ? "removed" : `${decision}ed`);
  else if (!doubled) decideOn([row.tag], "clear", "took back the decision on");
  choose(index + advance);
}

/** Accepts what the tag box holds, together with `others`, as one step. */
export function addTyped(others = []) {
  const { hand } = state;
  if (!hand) return;
  const typed = choicesFor(hand.typed)[hand.option]?.tags ?? [];
  const labels = labelsOf(hand.key);
  const tags = [...others, ...typed].filter((tag) => labels.get(fold(tag))?.state !== "accepted");
  update(hand, { typed: "", option: 0 });
  if (tags.length) decideOn([...new Map(tags.map((tag) => [fold(tag), tag])).values()], "accept", "accepted");
}

export const acceptLikely = () => addTyped(likelyRows().map((row) => row.tag));

/** The second click of a pair must not decide on the card that the first one brought. */
export function guardAgainstDoubleClick() {
  const { hand } = state;
  if (!hand) return;
  update(hand, { guarded: true });
  setTimeout(() => update(hand, { guarded: false }), DOUBLE_CLICK_MS);
}

export const isDecided = (key) => [...labelsOf(key).values()].some(isDecision);

function decideOn(tags, decision, verb) {
  decide({ key: state.hand.key, [decision]: tags }, `${verb} ${tags.join(", ")}`);
}
