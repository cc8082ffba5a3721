// Showing why a tag was suggested.

import { h } from "./dom.js";
import { link } from "./parts.js";

const TERM = "term";
const MENTION = "mention";
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

/** Nodes for the text of `field`, with the tag's mentions and the telling terms marked. */
export function marked(text, field, explanation) {
  const kinds = new Array(text.length);
  for (const term of explanation?.terms ?? []) {
    for (const found of text.matchAll(pattern(term))) {
      kinds.fill(TERM, found.index, found.index + found[0].length);
    }
  }
  const mentions = (explanation?.mentions ?? []).filter((mention) => mention.field === field);
  const offsets = mentions.length ? codePointOffsets(text) : [];
  for (const { start, end } of mentions) {
    if (end < offsets.length) kinds.fill(MENTION, offsets[start], offsets[end]);
  }
  const nodes = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (end < text.length && kinds[end] === kinds[start]) continue;
    const piece = text.slice(start, end);
    nodes.push(kinds[start] ? h("mark", { class: kinds[start] }, piece) : piece);
    start = end;
  }
  return nodes;
}

export function reasons(row) {
  if (row?.doubtful) return h("p", {}, `The model usually recognises “${row.tag}”, and sees no sign of it here.`);
  const { terms = [], mentions = [], similar = [] } = row?.explanation ?? {};
  const found = [
    mentions.length && h("p", {}, h("mark", { class: MENTION }, "Named"), " in the document"),
    terms.length &&
      h(
        "p",
        { class: "terms" },
        terms.map((term) => h("mark", { class: TERM }, term)),
      ),
    similar.length && [
      h("h3", {}, "Similar documents with this tag"),
      h(
        "ul",
        {},
        similar.map((other) => h("li", {}, link(other.url, other.title || other.url || "Untitled"))),
      ),
    ],
  ].filter(Boolean);
  return found.length > 0 && [h("h2", {}, "Why ", h("bdi", {}, row.tag)), found];
}

function pattern(term) {
  const words = term.split(" ").map(RegExp.escape);
  if (UNSPACED.test(term)) return new RegExp(words.join("\\s*"), "giu");
  return new RegExp(`(?<![\\p{L}\\p{N}])${words.join("[^\\p{L}\\p{N}]+")}(?![\\p{L}\\p{N}])`, "giu");
}

/** The server counts code points, and JavaScript counts an emoji as two. */
function codePointOffsets(text) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return offsets;
}
