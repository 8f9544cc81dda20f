// Talking to the server, and asking for its token if it wants one.

let signingIn;

export const get = (path, query, signal) => request(path, query, { signal });

export const post = (path, query, body, signal) => request(path, query, { method: "POST", body, signal });

/** What does not change while the page is open, and the catalog's size when it opened. */
export const catalog = get("catalog");

async function request(path, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value !== false && value != null);
  const token = sessionStorage.getItem("token");
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached. Is toolvane serve still running?");
  });
  if (response.status === 401) {
    await (signingIn ??= signIn(Boolean(token)));
    return request(path, query, options);
  }
  if (response.ok) return parse(await response.text());
  // A proxy in front does not answer in our form.
  const refusal = await response.json().catch(() => undefined);
  throw new Error(refusal?.error?.message ?? `The server answered with status ${response.status}.`);
}

/** Keeps the digits of integers that a double cannot hold, where the browser lets us. */
function parse(text) {
  if (!JSON.rawJSON || !/\d{16}/.test(text)) return JSON.parse(text);
  const huge = (value) => Number.isInteger(value) && !Number.isSafeInteger(value);
  return JSON.parse(text, (_, value, { source }) => (huge(value) ? JSON.rawJSON(source) : value));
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
      dialog.close();
    };
    dialog.onclose = () => {
      signingIn = undefined;
      resolve();
    };
  });
}
