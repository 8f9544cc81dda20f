// Pieces that several views show.

import { count, empty, h } from "./dom.js";
import { pretty } from "./json.js";

const MOST_HIGHLIGHTED = 60_000;
const MOST_SHOWN = 400_000;
const SYNTAX = {
  json: /(?<key>"(?:[^"\\]|\\.)*"(?=:))|(?<string>"(?:[^"\\]|\\.)*")|(?<literal>-?\d[\d.eE+-]*|true|false|null)/g,
  yaml: /(?<=^[ -]*)(?<key>[^\s:-][^\s:]*(?=:(?: |$)))|(?<=: )(?<literal>-?[\d.]+|true|false|null)$/gm,
  http: /^(?<literal>[A-Z]+(?= ))|^(?<key>[\w-]+(?=: ))/gm,
};
const PERMISSIONS = { allow: "callable", ask: "needs approval" };

export const method = (name) => h("span.method", { "data-method": name ?? "mcp" }, name ?? "mcp");

export const permission = (verdict) =>
  verdict in PERMISSIONS && h("span.chip", { "data-tone": verdict }, PERMISSIONS[verdict]);

export const configured = (server) => server.configured && h("span.chip", { "data-tone": "allow" }, "configured");

export const notYours = (noun) =>
  h("div.page", {}, empty(`This ${noun} is not one of yours`, "The gateway's config does not let you use it. ", h("a", { href: "#/servers" }, "See your servers")));

/** A letter on a colour that the provider's name decides, so that its editions look alike. */
export function monogram({ id, title }) {
  const element = h("span.monogram", { "aria-hidden": "true" }, (title || id).match(/[\p{L}\p{N}]/u)?.[0] ?? "·");
  const hue = [...id.split("/")[0]].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 0);
  element.style.setProperty("--hue", hue);
  return element;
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

/** Where the clipboard is closed, as over plain HTTP from another machine, `text` is selected in `element`. */
export function copyButton(label, text, element) {
  async function onclick() {
    const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
    if (!copied) {
      if (element.textContent !== text) element.textContent = text;
      getSelection().selectAllChildren(element);
    }
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = label), 1500);
  }
  const button = h("button.small", { onclick, "aria-live": "polite" }, label);
  return button;
}

export function code(text, language, ...actions) {
  const cut = text.length > MOST_SHOWN && `\n… and ${count(text.length - MOST_SHOWN, "more character")}, which Copy includes`;
  const shown = text.length > MOST_HIGHLIGHTED ? text.slice(0, MOST_SHOWN) : highlighted(text, SYNTAX[language]);
  const pre = h("pre", { tabindex: 0 }, shown, cut);
  return h("div.code", {}, h("div.actions", {}, actions, copyButton("Copy", text, pre)), pre);
}

export const json = (value) => code(pretty(value), "json");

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

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
