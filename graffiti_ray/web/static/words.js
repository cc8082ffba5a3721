// Numbers and tags as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const lookedThrough = (done, total) => `Looked through ${number(done)} of ${counted(total, "document")}…`;
export const percent = (score) => `${Math.round(score * 100)}%`;
export const fold = (tag) => tag.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
export const isWebUrl = (text) => /^https?:\/\/\S+$/i.test(text ?? "");
export const splitTags = (text) =>
  text
    .split(/[,，、]/)
    .map((part) => part.trim())
    .filter(Boolean);
