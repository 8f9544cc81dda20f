// Talking to the server, and asking for its token if it wants one.

import { parse } from "./json.js";

let signingIn;

// The next user of this tab must not find the last one's drafts, which are stored as the page unloads.
if (sessionStorage.getItem("signedOut")) sessionStorage.clear();

export const get = (path, query, signal) => request(path, query, { signal });

export const post = (path, query, body, signal) => request(path, query, { method: "POST", body, signal });

/** One of the page's own files, as text. */
export async function sample(name) {
  const response = await fetch(`page/${name}`).catch(unreachable);
  return response.ok ? response.text().catch(unreachable) : refused(response);
}

export function signOut() {
  sessionStorage.removeItem("token");
  sessionStorage.setItem("signedOut", "true");
  location.reload();
}

async function request(path, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value !== false && value != null);
  const token = sessionStorage.getItem("token");
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, { ...options, headers }).catch(unreachable);
  if (response.status === 401) {
    // Another request may have asked for a new token in the meantime.
    if (token === sessionStorage.getItem("token")) await (signingIn ??= signIn(Boolean(token)));
    return request(path, query, options);
  }
  return response.ok ? parse(await response.text().catch(unreachable)) : refused(response);
}

function unreachable() {
  throw Object.assign(new Error("The server cannot be reached. Is toolvane serve still running?"), { isTransient: true });
}

async function refused(response) {
  // A proxy in front does not answer in our form.
  const message = (await response.json().catch(() => undefined))?.error?.message;
  const isTransient = !message || response.status >= 500 || response.status === 408;
  throw Object.assign(new Error(message ?? `The server answered with status ${response.status}.`), { isTransient });
}

function signIn(wasRefused) {
  const dialog = document.getElementById("sign-in");
  const form = dialog.querySelector("form");
  if (wasRefused) dialog.querySelector("h2").textContent = "That token was not accepted";
  form.reset();
  dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem("token", form.token.value.trim());
      sessionStorage.removeItem("signedOut");
      dialog.close();
    };
    dialog.onclose = () => {
      signingIn = undefined;
      resolve();
    };
  });
}
