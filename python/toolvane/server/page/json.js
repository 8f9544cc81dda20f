// Reading JSON so that it is written again as the server wrote it.

const NUMBER_KEY = /([{,]\s*")(\d+":)/g;
const MARK = "\0";

/** Keeps the order of keys like "404", and where the browser lets us, the digits of huge integers. */
export function parse(text) {
  const marked = text.replace(NUMBER_KEY, "$1\\u0000$2");
  if (marked === text && !/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(marked, (_, value, context) => {
    if (Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON) return JSON.rawJSON(context.source);
    return value && typeof value === "object" && Object.keys(value).some(isMarked) ? inOrder(value) : value;
  });
}

const isMarked = (key) => key.startsWith(MARK) && /^\d+$/.test(key.slice(1));

/** A plain object lists its number-like keys first, wherever they stood. */
function inOrder(marked) {
  const entries = Object.entries(marked).map(([key, value]) => [isMarked(key) ? key.slice(1) : key, value]);
  return new Proxy(Object.fromEntries(entries), { ownKeys: () => entries.map(([key]) => key) });
}

export const pretty = (value) => JSON.stringify(value, null, 2);
