// One server: its tools, what lint finds in them, and what was repaired or left out of its spec.

import { addressed, link } from "./address.js";
import { get } from "./api.js";
import { about } from "./catalog.js";
import { count, empty, filterField, h, loader, number, tabs } from "./dom.js";
import { PAGE_SIZE, paged } from "./lists.js";
import { group, leftOut, noteGroups, place } from "./notes.js";
import { configured, monogram, notYours, permission, toolLine } from "./parts.js";
import { passage, plain, prose } from "./prose.js";

const GROUP_PAGE = 200;
const PATIENCE_MS = 1500;

export async function serverPage(id, query, signal) {
  const fetchServer = () => get(`servers/${encodeURIComponent(id)}`, {}, signal);
  const [server, { user }] = await Promise.all([fetchServer(), about()]);
  if (user && !server.tools) return notYours("server");
  const [state, update] = addressed(query, ["tab", "q", "page", "open"]);
  const notes = Object.values(server.note_counts).reduce((sum, each) => sum + each, 0);
  const skipped = server.skipped.length ? `, ${number(server.skipped.length)} left out` : "";
  const labels = { "": count(server.tools, "tool"), findings: "Findings", notes: count(notes, "note") + skipped };
  const panes = tabs(
    "About this server",
    { [labels[""]]: () => tools(server, state, update), [labels.findings]: (signal) => findings(server, state, update, signal), [labels.notes]: () => repairs(server) },
    { selected: labels[state.tab], onselect: (label) => update({ tab: Object.keys(labels).find((tab) => labels[tab] === label) }) },
  );
  // Back can only scroll to what is there, but linting a large server takes too long to wait for.
  await Promise.race([panes.ready, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  const page = h(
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
    server.description && passage(plain(server.description), 500),
    server.skipped.length > 0 &&
      h("p.notice", {}, `${count(server.skipped.length, "operation")} gave no tool. `, h("button.plain", { onclick: () => panes.select(labels.notes) }, "See why")),
    panes,
  );
  const isOutdated = async () => state.tab === "findings" || JSON.stringify(await fetchServer().catch(() => null)) !== JSON.stringify(server);
  return Object.assign(page, { isOutdated });
}

async function tools(server, state, update) {
  if (!server.tools) return empty("No tools", "Its spec has no usable operations.");
  const list = h("div.stack");
  const load = loader(list);
  const row = (tool) => h("a.row", { href: link("tools", tool.id) }, toolLine(tool), permission(tool.permission));
  function show(changes, delay) {
    update(changes);
    return load(async (signal) => {
      const fetchPage = async (offset) => {
        const { total, tools } = await get("tools", { server: server.id, q: state.q, offset, limit: PAGE_SIZE }, signal);
        return { total, items: tools };
      };
      return (await paged(state.page, fetchPage, row, (page) => show({ page }))) || empty("No tool matches", "The filter looks at names, methods, paths and summaries.");
    }, delay);
  }
  await show({});
  return [filterField("Filter tools", state.q, (q, delay) => show({ q, page: "" }, delay)), list];
}

async function findings({ id }, state, update, signal) {
  const { total, rules } = await get("findings", { server: id, limit: 1 }, signal);
  if (!total) return empty("No findings", "Lint finds nothing that makes these tools hard to find or to call.");
  const line = (finding) => [
    h(finding.tool ? "a" : "span", { href: finding.tool && link("tools", `${id}/${finding.tool}`) }, prose(finding.message)),
    finding.pointer && h("span.muted", {}, place(finding)),
  ];
  const groups = rules.map(({ code, findings, errors }) => {
    const heading = { code, total: findings, severity: errors ? "error" : "warning", open: state.open.split(" ").includes(code) };
    return group(heading, (offset) => groupPage("findings", id, code, offset), line);
  });
  const remember = () => update({ open: rules.filter((_, at) => groups[at].open).map(({ code }) => code).join(" ") });
  for (const each of groups) each.addEventListener("toggle", remember);
  await Promise.all(groups.map((each) => each.ready));
  const errors = rules.reduce((sum, rule) => sum + rule.errors, 0);
  return [h("p.muted", {}, `${count(errors, "error")} and ${count(total - errors, "warning")}`), h("div.card.groups", {}, groups)];
}

function repairs(server) {
  const groups = noteGroups(server, (code, offset) => groupPage("notes", server.id, code, offset));
  return groups || server.skipped.length ? [leftOut(server.skipped), groups] : empty("Nothing to repair", "Its spec was taken as it is.");
}

async function groupPage(route, server, code, offset) {
  const reply = await get(route, { server, code, offset, limit: GROUP_PAGE });
  return { total: reply.total, items: reply[route] };
}
