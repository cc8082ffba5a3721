// The queues of documents to review.

import { get, post } from "./api.js";
import { bulkDialog, openBulk } from "./bulk.js";
import { card, cardAction } from "./card.js";
import { settled, undo } from "./decisions.js";
import { h } from "./dom.js";
import { emptyStore, nextStep, nextStepStrip } from "./guidance.js";
import { isDecided, takeInHand } from "./hand.js";
import { button, buttonLink, fault, key, message, picker, undoButton, waiting } from "./parts.js";
import { isDecision, labelsOf, load, remember, state, update } from "./state.js";
import { counted, lookedThrough, number } from "./words.js";

const AHEAD = 10; // documents kept ready beyond the one on show
const STEPS = { j: 1, arrowright: 1, k: -1, arrowleft: -1 };
const ORDERS = { newest: "Newest first", "least sure": "Least sure first" };
const NOTHING = {
  untagged: "Every document has a tag",
  written: "Every tag that Graffiti wrote is reviewed",
  doubtful: "No document looks mis-tagged",
};

export const queueView = (kind) => ({
  enter: () =>
    state.queue?.kind === kind && state.queue.ids.length && !state.queue.outdated ? go(state.queue.at) : start(kind),
  resume,
  reveal,
  draw,
  action(event) {
    const name = event.key.toLowerCase();
    if (name in STEPS) return () => step(STEPS[name]);
    return name === "b" && kind === "untagged" ? () => openBulk(restart) : cardAction(event, next);
  },
});

function start(kind) {
  // `left` counts the documents that the server has not looked at yet.
  update(state, {
    queue: {
      kind,
      leastSure: kind === "untagged" && state.leastSureFirst,
      ids: [],
      at: 0,
      wanted: 0,
      more: true,
      left: 0,
      total: 0,
    },
  });
  go(0);
}

const restart = () => state.queue?.kind === state.view && start(state.queue.kind);
const next = () => step(1);

function step(by) {
  if (state.hand?.deferred.length) state.hand.deferred.push(() => step(by));
  else go(state.queue.at + by);
}

function go(index) {
  const { queue } = state;
  update(queue, { at: Math.max(0, Math.min(index, queue.ids.length)) });
  takeInHand(queue.ids[queue.at]);
  // The least sure are chosen as late as can be, by a model that has learnt the most.
  loadUpTo(queue.at + (queue.leastSure ? 2 : AHEAD));
}

function reveal(keys) {
  const index = keys.length === 1 ? state.queue.ids.indexOf(keys[0]) : -1;
  if (index < 0) restart();
  else go(index);
}

/** An empty queue fills by itself when documents or a model come. */
function resume() {
  const { queue } = state;
  if (!queue.ids.length && !queue.more && queue.basis !== basis(queue)) restart();
  else loadUpTo(queue.wanted);
}

const basis = ({ kind }) => `${state.overview?.states[kind]} ${state.overview?.model}`;

function loadUpTo(wanted) {
  const { queue } = state;
  queue.wanted = Math.max(queue.wanted, wanted);
  const isWanted = () => queue === state.queue && queue.more && queue.ids.length < queue.wanted;
  if (!isWanted()) return;
  load(queue, async () => {
    await settled();
    while (isWanted()) {
      const { revision } = state;
      queue.basis = basis(queue);
      const { items, after, searched, total } = await nextPage(queue).catch(startOver);
      // A decision that was made meanwhile is newer than this answer.
      for (const item of items)
        remember(item.id, { ...item, revision, ...(revision !== state.revision && labelsKept(item.id)) });
      const ids = [...queue.ids, ...items.map((item) => item.id)];
      update(queue, { ids, after, total, left: total - searched, more: after !== null });
      if (queue === state.queue && queue.kind === state.view) takeInHand(ids[queue.at]);
    }
  });
}

const nextPage = ({ kind, after, ids, leastSure }) =>
  leastSure ? post("least-sure", { seen: ids }) : get("queue", { kind, after });

function labelsKept(id) {
  const { labels } = state.documents.get(id) ?? {};
  return labels && { labels };
}

/** A restarted server may not know where the queue left off. */
function startOver(error) {
  if (error.status === 404) restart();
  throw error;
}

function draw() {
  const { queue, hand } = state;
  const loadMore = ({ target }) =>
    !queue.leastSure &&
    target.scrollTop + 2 * target.clientHeight > target.scrollHeight &&
    loadUpTo(queue.ids.length + 1);
  return h(
    "section",
    { class: queue.ids.length ? "queue" : "queue bare" },
    h("aside", { onscroll: loadMore }, h("ol", { id: "queue-list", "aria-label": "Queue" }, queue.ids.map(line))),
    h(
      "div",
      { id: "queue-card", key: hand?.key, mounted: () => scrollTo(0, 0) },
      hand ? [nextStepStrip(), card(next)] : ending(),
    ),
    h(
      "footer",
      { class: "bar" },
      button({ disabled: !queue.at, onclick: () => step(-1) }, "Back ", key("K")),
      button({ id: "next", disabled: !hand, onclick: next }, "Next ", key("J")),
      undoButton(() => undo(reveal)),
      h("span", { id: "position", class: "quiet" }, hand && position()),
      queue.kind === "untagged" && orderPicker(),
      queue.kind === "untagged" &&
        button(
          { disabled: !state.overview.suggesting || !queue.ids.length, onclick: () => openBulk(restart) },
          "Accept in bulk ",
          key("B"),
        ),
    ),
    state.bulk && bulkDialog(),
  );
}

function orderPicker() {
  function onchange(order) {
    update(state, { leastSureFirst: order === "least sure" });
    document.activeElement.blur();
    restart();
  }
  const value = state.leastSureFirst ? "least sure" : "newest";
  return picker({ id: "order", label: "Order", value, onchange }, Object.entries(ORDERS));
}

function line(id, index) {
  const { title, text, name, tags, held } = state.documents.get(id);
  const labels = [...labelsOf(id).values()];
  const decided = labels.filter(isDecision);
  const hints = decided.length
    ? decided
    : [
        ...held.filter((tag) => tag.doubtful).map(({ tag }) => ({ tag, state: "doubted" })),
        ...labels.filter((label) => label.state === "written"),
        ...tags.filter(({ tag, verdict }) => verdict === "yes" && !labels.some((label) => label.tag === tag)),
      ];
  const current = index === state.queue.at;
  const marker =
    current && h("i", { mounted: (element) => element.parentElement.scrollIntoView({ block: "nearest" }) });
  return h(
    "li",
    {},
    button(
      {
        tabindex: -1,
        class: decided.length > 0 && "decided",
        "aria-current": current && "true",
        onclick: () => go(index),
      },
      h("span", { class: "title" }, title || text.slice(0, 100) || name),
      h(
        "span",
        { class: "hint" },
        hints.map((hint) => h("bdi", { class: hint.state }, hint.tag)),
      ),
    ),
    marker,
  );
}

/** Decided documents keep their places, so the size holds still. */
function position() {
  const { at, ids, kind, more, left } = state.queue;
  const size = kind === "doubtful" ? `${number(ids.length)}${more ? "+" : ""}` : number(ids.length + left);
  return `${number(at + 1)} of ${size}`;
}

function ending() {
  const { ids, kind, more, left, total } = state.queue;
  if (more) {
    const progress = total ? lookedThrough(total - left, total) : "Loading…";
    return h("div", { class: "empty" }, fault(state.queue.fault) || waiting(progress));
  }
  const again = button({ onclick: restart }, "Look again");
  const apply = buttonLink("#apply", "See what to write back", "primary");
  if (ids.length) {
    return message(
      "That was the last one",
      `You decided on ${number(ids.filter(isDecided).length)} of ${counted(ids.length, "document")}.`,
      apply,
      again,
    );
  }
  if (!state.overview.documents) return emptyStore();
  if (nextStep()) return message(...nextStep());
  return message(NOTHING[kind], "Your files and apps change only when you apply the tags.", apply, again);
}
