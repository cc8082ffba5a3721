// Choosing a collection's tags from the topics that Graffiti finds in it.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { emptyStore } from "./guidance.js";
import { noteChange, refreshTags } from "./overview.js";
import { button, fault, quiet, waiting } from "./parts.js";
import { load, outdateQueue, state, toast, update } from "./state.js";
import { counted, fold, splitTags } from "./words.js";

export const topicsView = {
  enter: () => state.topics?.found?.length || start(),
  resume: () =>
    (state.topics.unanswered || state.topics.documents !== state.overview.documents) &&
    !state.topics.found?.length &&
    !state.topics.typed &&
    start(),
  draw,
};

function start() {
  const topics = { typed: "", declared: [], saving: {}, documents: state.overview.documents };
  update(state, { topics });
  if (!topics.documents) return;
  load(topics, async () => {
    update(topics, { declared: (await get("declared")).topics });
    const { topics: found } = await get("discover");
    update(topics, { found: found.map((topic) => ({ ...topic, name: topic.tag, ticked: !state.overview.tags })) });
  });
}

/** A renamed topic keeps its first name as a way of mentioning it. */
function chosen() {
  const { found = [], typed } = state.topics;
  const ticked = found.filter((topic) => topic.ticked && topic.name.trim());
  return [
    ...ticked.map(({ tag, name, variants, private: isPrivate }) => ({
      tag: name.trim(),
      variants: fold(name) === fold(tag) ? variants : [tag, ...variants],
      private: isPrivate,
    })),
    ...splitTags(typed).map((tag) => ({ tag })),
  ];
}

async function adopt() {
  const declare = chosen();
  await post("declare", { declare });
  await Promise.all([noteChange(), refreshTags()]);
  toast(`Added ${counted(declare.length, "tag")}`);
  update(state.topics, { found: [], typed: "" });
  outdateQueue();
  location.hash = "#untagged";
}

async function withdraw(tag) {
  update(state.topics, { declared: (await post("declare", { withdraw: [tag] })).topics });
  await Promise.all([noteChange(), refreshTags()]);
  toast(`Withdrew ${tag}. Documents that have it keep it.`);
}

function draw() {
  if (!state.overview.documents) return emptyStore();
  const { topics } = state;
  const count = chosen().length;
  const own = h("input", {
    id: "own-topics",
    placeholder: "Separated by commas",
    autocomplete: "off",
    autocapitalize: "none",
    value: topics.typed,
    oninput: ({ target }) => update(topics, { typed: target.value }),
  });
  return h(
    "section",
    { class: "sheet" },
    h("h1", {}, state.overview.tags ? "Topics that your tags leave out" : "Choose your first tags"),
    quiet(
      "Graffiti found these in your documents. Tick the ones that you would file under, rename any, and add your own. They are then suggested; no document gets one until you accept or apply it.",
    ),
    fault(topics.fault) || (topics.found ? found(topics) : waiting("Reading your documents…")),
    h("div", { class: "stack" }, h("label", { for: "own-topics" }, h("h2", {}, "Tags of your own")), own),
    topics.declared.length > 0 &&
      h(
        "div",
        { class: "stack" },
        h("h2", {}, "Added earlier"),
        h("div", { class: "chips" }, topics.declared.map(declaredChip)),
      ),
    h(
      "div",
      { class: "row actions" },
      button(
        { class: "primary", disabled: !count || topics.saving.loading, onclick: () => load(topics.saving, adopt) },
        `Use ${counted(count, "tag")}`,
      ),
      fault(topics.saving.fault),
    ),
  );
}

function found(topics) {
  if (!topics.found.length) return quiet("No further topic stands out.");
  const all = topics.found.every((topic) => topic.ticked);
  const tickAll = () => topics.found.forEach((topic) => update(topic, { ticked: !all }));
  return h(
    "div",
    { class: "stack" },
    h("div", {}, button({ onclick: tickAll }, all ? "Tick none" : "Tick all")),
    h("ul", { class: "topics" }, topics.found.map(topicLine)),
  );
}

function topicLine(topic) {
  const { tag, name, ticked, documents, variants, examples } = topic;
  return h(
    "li",
    { class: ticked && "ticked" },
    h("input", {
      type: "checkbox",
      "aria-label": `Use ${tag}`,
      checked: ticked,
      onchange: ({ target }) => update(topic, { ticked: target.checked }),
    }),
    h("input", {
      "aria-label": `Name for ${tag}`,
      autocapitalize: "none",
      dir: "auto",
      value: name,
      oninput: ({ target }) => update(topic, { name: target.value, ticked: true }),
    }),
    h(
      "p",
      {},
      counted(documents, "document"),
      variants.length > 0 && h("span", { class: "quiet" }, `, also as ${variants.join(", ")}`),
    ),
    h(
      "ul",
      { class: "quiet" },
      examples.slice(0, 2).map((title) => h("li", { dir: "auto" }, title)),
    ),
  );
}

function declaredChip({ tag }) {
  const onclick = () => load(state.topics.saving, () => withdraw(tag));
  return h(
    "span",
    { class: "chip", key: tag },
    h("bdi", {}, tag),
    button({ class: "plain", "aria-label": `Withdraw ${tag}`, onclick }, "✕"),
  );
}
