// The catalog's servers, and each one's tools and repair notes.

import { get } from "./api.js";
import { count, empty, h, loader, paged, tabs } from "./dom.js";
import { link, noteGroups, passage, permission, toolLine } from "./parts.js";

const configured = (server) => server.configured && h("span.chip", { "data-tone": "allow" }, "configured");

/** A letter on a colour that the provider's name decides, so that its editions look alike. */
function monogram({ id, title }) {
  const element = h("span.monogram", { "aria-hidden": "true" }, (title || id).match(/[\p{L}\p{N}]/u)?.[0] ?? "·");
  const hue = [...id.split("/")[0]].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 0);
  element.style.setProperty("--hue", hue);
  return element;
}

export async function serversPage(query) {
  const list = h("div.stack");
  const load = loader(list);
  const row = (server) =>
    h(
      "a.row",
      { href: link("servers", server.id) },
      monogram(server),
      h("span.what", {}, h("span.title", {}, server.title || server.id), h("span.sub.mono", {}, server.id)),
      configured(server),
      h("span.sub.amount", {}, count(server.tools, "tool")),
    );
  const show = (q, delay) =>
    load(async (signal) => {
      const fetchPage = async (offset) => {
        const { total, servers } = await get("servers", { q, offset }, signal);
        return { total, items: servers };
      };
      return (await paged(fetchPage, row)) || empty("No server matches", "The filter looks at ids and titles.");
    }, delay);
  function oninput({ target: { value } }) {
    history.replaceState(null, "", `#/servers?${new URLSearchParams({ q: value })}`);
    show(value, 80);
  }
  await show(query.get("q"));
  const filter = h("input", { type: "search", value: query.get("q"), placeholder: "Filter by name", "aria-label": "Filter servers", autofocus: true, oninput });
  return h("div.page.narrow", {}, h("div.heading", {}, h("h1", {}, "Servers"), filter), list);
}

export async function serverPage(id, signal) {
  const server = await get(`servers/${encodeURIComponent(id)}`, {}, signal);
  const repairs = Object.values(server.note_counts).reduce((sum, each) => sum + each, 0);
  const fetchPage = async (offset) => {
    const { total, tools } = await get("tools", { server: id, offset });
    return { total, items: tools };
  };
  const row = (tool) => h("a.row", { href: link("tools", tool.id) }, toolLine(tool), permission(tool.permission));
  return h(
    "div.page.narrow.server",
    {},
    h(
      "div.heading",
      {},
      monogram(server),
      h("div.what", {}, h("h1", {}, server.title || id), h("span.sub.mono", {}, id, server.version && ` · ${server.version}`)),
      configured(server),
      h("a.button", { href: `#/?${new URLSearchParams({ servers: id })}` }, "Search its tools"),
    ),
    server.description && passage(server.description, 500),
    tabs("About this server", {
      [count(server.tools, "tool")]: async () => (await paged(fetchPage, row)) || empty("No tools", "Its spec has no operations."),
      [count(repairs, "repair note")]: () => noteGroups(server.notes, server.note_counts) || empty("Nothing to repair", "Its spec was taken as it is."),
    }),
  );
}
