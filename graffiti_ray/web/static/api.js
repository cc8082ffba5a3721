// Requests to the server, with the token if it has one.

import { byId } from "./dom.js";

// Not a cookie: browsers send those to every port of a host.
const TOKEN_KEY = "graffiti token";
let signingIn;

export const get = (path, query = {}) => send(`${path}?${new URLSearchParams(query)}`, {});

export function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  return send(path, { method: "POST", headers, body: JSON.stringify(body, wellFormed) });
}

async function send(path, options) {
  const token = localStorage.getItem(TOKEN_KEY);
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Is `graffiti serve` still running?");
  });
  if (response.status === 401) {
    if (token === localStorage.getItem(TOKEN_KEY)) await (signingIn ??= signIn(Boolean(token)));
    return send(path, options);
  }
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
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
