// What the server says of its catalog and of the caller, kept up to date while the page is in view.

import { get } from "./api.js";

const POLL_MS = 4000;

let known;
let asking;

/** Fires `change` when `about()` has something new. Its `detail` is what was known before. */
export const catalog = new EventTarget();

export const about = async () => known ?? refresh();

export function refresh() {
  return (asking ??= get("catalog")
    .then((latest) => {
      const before = known;
      known = latest;
      if (JSON.stringify(latest) !== JSON.stringify(before)) catalog.dispatchEvent(new CustomEvent("change", { detail: before }));
      return latest;
    })
    .finally(() => (asking = undefined)));
}

// A failure shows in whatever the user does next, with a way to try again.
const poll = () => document.hidden || refresh().catch(() => {});
setInterval(poll, POLL_MS);
addEventListener("hashchange", poll);
document.addEventListener("visibilitychange", poll);
