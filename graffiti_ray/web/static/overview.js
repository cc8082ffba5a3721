// Keeping up with the collection as a whole.

import { get, post } from "./api.js";
import { state, update } from "./state.js";
import { fold } from "./words.js";

let asked = 0;

export async function refreshOverview() {
  const mine = ++asked;
  try {
    const overview = await get("overview");
    if (mine !== asked && state.overview) return;
    const changed =
      state.overview && ["model", "suggesting", "changes"].some((name) => overview[name] !== state.overview[name]);
    update(state, { overview, revision: state.revision + Number(changed) });
  } catch (error) {
    if (error.status) update(state, { banner: error.message });
  }
}

export async function refreshTags() {
  const answer = await get("tags").catch(() => null);
  if (answer) update(state, { tags: answer.tags.map((entry) => ({ ...entry, folded: fold(entry.tag) })) });
}

/** After anything that the model learns from. */
export function noteChange() {
  update(state, { revision: state.revision + 1 });
  return refreshOverview();
}

export async function runCommand(command) {
  update(state, { banner: "" });
  await post("command", { command }).catch((error) => update(state, { banner: error.message }));
  await refreshOverview();
}
