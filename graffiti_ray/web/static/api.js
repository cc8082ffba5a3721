// Requests to the server, with the token if it has one.

import { byId } from "./dom.js";
import { state, update } from "./state.js";

// Not a cookie: browsers send those to every port of a host.
const TOKEN_KEY = "graffiti token";
let signingIn;

export async function get(path, query = {}) {
  const fields = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return (await send(`${path}?${new URLSearchParams(fields)}`, {})).json();
}

export const post = async (path, body) => (await sendJson(path, body)).json();

/** Saves the answer as a file, under the name that the server gives it. */
export async function download(path, body) {
  const response = await sendJson(path, body);
  const name = /filename\*=UTF-8''(.+)/.exec(response.headers.get("Content-Disposition"))[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function sendJson(path, body) {
  const headers = { "Content-Type": "application/json" };
  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  return send(path, { method: "POST", headers, body: JSON.stringify(body, wellFormed) });
}

/** An error has a `status` unless the server did not answer. */
async function send(path, options) {
  const token = localStorage.getItem(TOKEN_KEY);
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => null);
  if (state.connected !== Boolean(response)) update(state, { connected: Boolean(response) });
  if (!response) throw new Error("The server does not answer. Is `graffiti serve` still running?");
  if (response.status === 401) {
    if (token === localStorage.getItem(TOKEN_KEY)) await (signingIn ??= signIn(Boolean(token)));
    return send(path, options);
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(detail), { status: response.status });
}

function signIn(wasWrong) {
  const dialog = byId("sign-in");
  byId("token-fault").hidden = !wasWrong;
  byId("token").value = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (byId("token").validity.valid) localStorage.setItem(TOKEN_KEY, byId("token").value.trim());
      signingIn = undefined;
      resolve();
    };
  });
}
