// Accepting every suggestion above a confidence, after a look at what that means.

import { get } from "./api.js";
import { save, settled } from "./decisions.js";
import { byId, counted, fill, h, number, percent, toast } from "./dom.js";

const SAMPLE = 5;
const dialog = byId("bulk");
const level = byId("bulk-level");
let search;

level.oninput = draw;
byId("bulk-cancel").onclick = () => dialog.close();
level.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("bulk-accept").click();
};

export async function acceptInBulk(reload) {
  const mine = (search = { items: [], searched: 0, total: 0, more: true });
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "accept" && accept(reload);
  draw();
  dialog.showModal();
  try {
    await settled();
    for (let cursor = {}; mine.more && mine === search && dialog.open; ) {
      const { items, after, searched, total } = await get("queue", { kind: "confident", ...cursor });
      Object.assign(mine, { items: mine.items.concat(items), searched, total, more: after !== null });
      cursor = { after };
      draw();
    }
  } catch (error) {
    fill(byId("bulk-summary"), error.message);
  }
}

function chosen() {
  const sure = (item) => ({ ...item, tags: item.tags.filter((tag) => tag.score * 100 >= level.valueAsNumber) });
  return search.items.map(sure).filter((item) => item.tags.length);
}

function amount(items) {
  const tags = items.reduce((sum, item) => sum + item.tags.length, 0);
  return `${counted(tags, "tag")} for ${counted(items.length, "document")}`;
}

function draw() {
  const items = chosen();
  const pairs = items.flatMap((item) => item.tags.map((tag) => ({ item, ...tag })));
  const weakest = pairs.sort((one, other) => one.score - other.score).slice(0, SAMPLE);
  const progress = !search.total ? "Looking…" : `Looked through ${number(search.searched)} of ${counted(search.total, "document")}…`;
  fill(byId("bulk-percent"), `${level.value}%`);
  fill(
    byId("bulk-summary"),
    search.more ? progress : [h("strong", {}, `${amount(items)}.`), pairs.length > 0 && " The least sure:"],
  );
  fill(
    byId("bulk-sample"),
    weakest.map(({ item, tag, score }) =>
      h("li", {}, h("span", {}, item.title || item.name), h("bdi", {}, tag), h("span", { class: "quiet" }, percent(score))),
    ),
  );
  byId("bulk-accept").disabled = search.more || !items.length;
}

function accept(reload) {
  const items = chosen();
  const feedback = items.map((item) => ({ id: item.id, accept: item.tags.map(({ tag }) => tag) }));
  toast("Saving…");
  save(feedback, `accepted ${amount(items)}`, { revert: reload });
  reload();
}
