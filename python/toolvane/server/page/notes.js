// Notes and findings, grouped by their code. A group is read when it is opened.

import { h, loader, number } from "./dom.js";
import { growing } from "./lists.js";
import { prose } from "./prose.js";

/** `fetchPage` is as for `growing`, and `line` gives what an item shows. An open group is `ready` once it is read. */
export function group({ code, total, gist, severity, open }, fetchPage, line) {
  const body = h("div.stack");
  const read = () => growing(h("ul"), fetchPage, (item) => h("li", {}, line(item)));
  const details = h(
    "details.notes",
    { open },
    h("summary", {}, h("span.what", {}, h("span.title.mono", {}, code), gist && h("span.sub", {}, prose(gist))), h("span.chip", { "data-severity": severity }, number(total))),
    body,
  );
  const load = () => (details.ready ??= loader(body)(read));
  details.addEventListener("toggle", load);
  if (open) load();
  return details;
}

export const place = ({ file, pointer }) => h("span.mono", {}, file && `${file}#`, pointer || "/");

/** `notes` has at least the first of each code in `note_counts`. `fetchPage(code, offset)` reads a group. */
export function noteGroups({ notes, note_counts }, fetchPage) {
  const groups = Object.entries(note_counts).map(([code, total]) => {
    const gist = notes.find((note) => note.code === code).message;
    const line = (note) => [place(note), note.message !== gist && h("span.muted", {}, prose(note.message))];
    return group({ code, total, gist }, (offset) => fetchPage(code, offset), line);
  });
  return groups.length > 0 && h("div.card.groups", {}, groups);
}

export const leftOut = (skipped) =>
  skipped.map(({ pointer, reason }) => h("p.notice", {}, `Left out ${pointer}: `, prose(reason)));
