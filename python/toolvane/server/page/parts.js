// Pieces that several views show.

import { count, h } from "./dom.js";

const MOST_HIGHLIGHTED = 60_000;
const MOST_SHOWN = 400_000;
const SYNTAX = {
  json: /(?<key>"(?:[^"\\]|\\.)*"(?=:))|(?<string>"(?:[^"\\]|\\.)*")|(?<literal>-?\d[\d.eE+-]*|true|false|null)/g,
  yaml: /(?<=^[ -]*)(?<key>[^\s:-][^\s:]*(?=:(?: |$)))|(?<=: )(?<literal>-?[\d.]+|true|false|null)$/gm,
  http: /^(?<literal>[A-Z]+(?= ))|^(?<key>[\w-]+(?=: ))/gm,
};
const PERMISSIONS = { allow: "callable", ask: "needs approval" };

export const link = (section, id) => `#/${section}/${id.split("/").map(encodeURIComponent).join("/")}`;

export const method = (name) => h("span.method", { "data-method": name ?? "mcp" }, name ?? "mcp");

export const permission = (verdict) =>
  verdict in PERMISSIONS && h("span.chip", { "data-tone": verdict }, PERMISSIONS[verdict]);

/** A spec's prose. Only `backticks` are honoured: any other markup is shown as written. */
export const prose = (text) =>
  text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** Specs write prose in HTML or Markdown. Its formatting is left out, and of a link only the words stay. */
export const plain = (text) =>
  text
    .replace(/<\/?code>/g, "`")
    .replace(/(<(\/?(p|ul|ol|li|note|important)|br ?\/?)>\s*)+/g, "\n")
    .replace(/<\/?(b|i|em|strong|a)>|<a href=[^<>]*>/g, "")
    .replace(/\[([^[\]\n]+)\]\((?:https?:|[/#])[^()[\]\s]*\)/g, "$1")
    .replace(/(?<![\w/*])\*\*(?=\w)([^*\n]+)\*\*/g, "$1")
    .trim();

/** Prose that is cut to a few lines until it is asked for. */
export function passage(written, most) {
  const text = plain(written);
  const paragraph = h("p.prose", {}, prose(text.length > most ? `${text.slice(0, most * 0.8).trimEnd()}… ` : text));
  const onclick = () => paragraph.replaceChildren(...prose(text));
  if (text.length > most) paragraph.append(h("button.plain", { onclick }, "more"));
  return paragraph;
}

export const toolLine = (tool, ...extras) => [
  method(tool.method),
  h(
    "span.what",
    {},
    h("span.title", {}, tool.summary || tool.name || tool.id),
    h("span.sub.mono", {}, tool.path ?? tool.id),
    extras,
  ),
];

export function copyButton(label, text) {
  async function onclick() {
    // The clipboard is closed to pages that are served over plain HTTP from another machine.
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Select it to copy";
    setTimeout(() => (button.textContent = label), 1500);
  }
  const button = h("button.small", { onclick, "aria-live": "polite" }, label);
  return button;
}

export function code(text, language, ...actions) {
  const cut = text.length > MOST_SHOWN && `\n… and ${count(text.length - MOST_SHOWN, "more character")}, which Copy includes`;
  const shown = text.length > MOST_HIGHLIGHTED ? text.slice(0, MOST_SHOWN) : highlighted(text, SYNTAX[language]);
  return h(
    "div.code",
    {},
    h("div.actions", {}, actions, copyButton("Copy", text)),
    h("pre", { tabindex: 0 }, shown, cut),
  );
}

export const json = (value) => code(JSON.stringify(value, null, 2), "json");

function highlighted(text, syntax) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(syntax)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(done, match.index), h(`span.${kind}`, {}, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

/** Repair notes, grouped by their code. `totals` has the counts if `notes` is only a sample. */
export function noteGroups(notes, totals = {}) {
  const groups = [...Map.groupBy(notes, (note) => note.code)].map(([name, group]) => {
    const total = totals[name] ?? group.length;
    return h(
      "details.notes",
      {},
      h("summary", {}, h("span.what", {}, h("span.title.mono", {}, name), h("span.sub", {}, prose(group[0].message))), h("span.chip", {}, total.toLocaleString("en"))),
      h(
        "ul",
        {},
        group.map((note) => h("li", {}, h("span.mono", {}, note.pointer || "/"), note.message !== group[0].message && h("span.muted", {}, prose(note.message)))),
        total > group.length && h("li.muted", {}, `and ${(total - group.length).toLocaleString("en")} more`),
      ),
    );
  });
  return groups.length > 0 && h("div.card.groups", {}, groups);
}
