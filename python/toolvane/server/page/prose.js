// A spec's prose, which may be HTML or Markdown, as plain text.

import { h } from "./dom.js";

// Only known tags go, since `<id>` is usually a placeholder. One that is cut off at the end goes too.
const tags = (names) => new RegExp(`</?(?:${names.replaceAll(" ", "|")})(?:\\s+[\\w:-]+\\s*=[^<>]*|\\s*/?)(?:>|…?$)`, "gi");
const CODE = tags("code tt kbd samp");
const CELLS = tags("td th");
const BLOCKS = tags("p div br hr ul ol li dl dt dd h[1-6] pre blockquote table thead tbody tfoot tr caption section details summary note important fullname");
const INLINE = tags("a b i u s em strong span font sup sub small big cite abbr var nobr center col colgroup");
const UNSEEN = /<!--[^<>]*-->|<img\s[^<>]*src=["'][^<>]*>/gi;
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " ", ndash: "–", mdash: "—", hellip: "…", lsquo: "‘", rsquo: "’", ldquo: "“", rdquo: "”", bull: "•", copy: "©", reg: "®", trade: "™" };

function character(entity, name) {
  if (!name.startsWith("#")) return Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : entity;
  const point = Number(name.replace("#", "0"));
  return point >= 32 && point <= 0x10ffff ? String.fromCodePoint(point) : " ";
}

/** Its formatting is left out, and of a link only the words stay. What is in `backticks` stays as it is. */
export const plain = (text) =>
  text
    .split(/(`[^`\n]+`)/)
    .map((part, at) => (at % 2 ? part : withoutHtml(part)))
    .join("")
    .replace(/\[([^[\]\n]+)\]\((?:https?:|[/#])[^()[\]\s]*\)/g, "$1")
    .replace(/\[([^[\]\n]+)(?:\]\([^()\s]*)?…$/, "$1…")
    .replace(/(?<![\w/*])\*\*(?=\w)([^*\n]+)\*\*/g, "$1")
    .trim();

const withoutHtml = (text) =>
  text
    .replace(UNSEEN, "")
    .replace(CODE, "`")
    .replace(CELLS, " ")
    .replace(INLINE, "")
    .replace(BLOCKS, "\f")
    .replace(/\f\s*/g, "\n")
    .replace(/&(#\d+|#x[\da-f]+|\w+);/gi, character);

/** Plain text without `summary`, if that is its whole first sentence or line. */
export function after(summary, text) {
  if (!summary || !text.startsWith(summary)) return text;
  const end = /[.!?。]$/.test(summary) ? /^(\s+|$)/ : /^([.!?](\s+|$)|。| *(\r?\n\s*|$))/;
  const rest = text.slice(summary.length);
  return end.test(rest) ? rest.replace(end, "") : text;
}

/** Only `backticks` are honoured: any other markup is shown as written. */
export const prose = (text) =>
  text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** Plain text that is cut to a few lines until it is asked for. */
export function passage(text, most) {
  const paragraph = h("p.prose", {}, prose(text.length > most ? `${text.slice(0, most * 0.8).trimEnd()}… ` : text));
  const onclick = () => paragraph.replaceChildren(...prose(text));
  if (text.length > most) paragraph.append(h("button.plain", { onclick }, "more"));
  return paragraph;
}
