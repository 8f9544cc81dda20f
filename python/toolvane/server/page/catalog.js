// What the server says of its catalog and of the caller, kept up to date while the page is in view.

import { get } from "./api.js";

const POLL_MS = 4000;

let known;
let asking;

/** Fires `change` when `about()` has something new. */
export const catalog = new EventTarget();

export const about = async () => known ?? refresh();

export function refresh() {
  return (asking ??= get("catalog")
    .then((latest) => {
      const differs = JSON.stringify(latest) !== JSON.stringify(known);
      known = latest;
      if (differs) catalog.dispatchEvent(new Event("change"));
      return latest;
    })
    .finally(() => (asking = undefined)));
}

// A failure shows in whatever the user does next, with a way to try again.
const poll = () => document.hidden || refresh().catch(() => {});
setInterval(poll, POLL_MS);
addEventListener("hashchange", poll);
document.addEventListener("visibilitychange", poll);
