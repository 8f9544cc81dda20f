// One tool: its arguments, its response, its definitions and a dry run.

import { addressed, link } from "./address.js";
import { get, post } from "./api.js";
import { about } from "./catalog.js";
import { choice, empty, h, loader, tabs, toggle } from "./dom.js";
import { pretty } from "./json.js";
import { code, copyButton, json, method, notYours, permission } from "./parts.js";
import { after, passage, plain } from "./prose.js";
import { schemaTree } from "./schema.js";

// Kept from tool to tool, so that they are easy to compare.
const chosen = { tab: undefined, dialect: "openai", strict: false };

export async function toolPage(id, query, signal) {
  const [state, update] = addressed(query, ["tab"]);
  chosen.tab = state.tab || chosen.tab;
  return h("div.page.narrow", {}, await toolCard(id, signal, { heading: "h1", ontab: (tab) => update({ tab }) }));
}

export async function toolCard(id, signal, { heading, variants = [], ontab }) {
  const [tool, { user, configured }] = await Promise.all([get(`tools/${encodeURIComponent(id)}`, {}, signal), about()]);
  if (user && tool.permission === "deny") return notYours("tool");
  const title = tool.summary || tool.name;
  const description = after(plain(tool.summary), plain(tool.description));
  const editions = variants.filter((other) => !user || configured.some((server) => other.startsWith(`${server}/`)));
  const wholeId = h("p.mono.id");
  const panes = {
    Arguments: () => schemaTree(tool.input_schema, { grouped: Boolean(tool.method) }) || empty("No arguments", "This tool is called as it is."),
    Response: () => (tool.output_schema && schemaTree(tool.output_schema, {})) || empty("Not described", "The spec does not say what this tool returns."),
    Definition: () => definitions(tool),
    "Dry run": (signal) => dryRun(tool, signal),
  };
  function onselect(name) {
    chosen.tab = name;
    ontab?.(name);
  }
  return h(
    "article.tool.card",
    {},
    h(
      "header",
      {},
      h("div.crumbs", {}, h("a", { href: link("servers", tool.server) }, tool.server), "/", h("span.mono", {}, tool.name), copyButton("Copy id", tool.id, wholeId)),
      wholeId,
      h(heading, {}, heading === "h1" ? title : h("a", { href: link("tools", id) }, title)),
      h("div.endpoint", {}, method(tool.method), h("span.mono", {}, tool.path ?? tool.name)),
      description && passage(description, 360),
      h(
        "div.chips",
        {},
        h("span", { title: tool.reason }, permission(tool.permission) || h("span.chip", {}, "not callable here")),
        h("span.chip", {}, tool.read_only ? "read-only" : "may change things"),
        tool.deprecated && h("span.chip", { "data-tone": "ask" }, "deprecated"),
        tool.tags.slice(0, 6).map((tag) => h("span.chip", {}, `# ${tag}`)),
      ),
      editions.length > 0 && h("details.editions", {}, h("summary", {}, `Also in ${editions.length} other edition${editions.length > 1 ? "s" : ""}`), editions.map((other) => h("a.mono", { href: link("tools", other) }, other))),
    ),
    tabs("About this tool", panes, { selected: chosen.tab, onselect }),
  );
}

/** The choice of a dialect, which calls `onchange` with the query that asks for it. */
export async function dialectBar(onchange) {
  const { dialects, strict_dialects } = await about();
  const strictness = toggle("Strict", false, (strict) => change({ strict }));
  function change(update) {
    const { dialect, strict } = Object.assign(chosen, update);
    const hasStrict = strict_dialects.includes(dialect);
    Object.assign(strictness.control, { disabled: !hasStrict, checked: strict && hasStrict });
    strictness.title = hasStrict ? "" : `${dialect} has no strict mode`;
    onchange({ dialect, strict: strict && hasStrict });
  }
  change({});
  return h("div.bar", {}, choice("Dialect", dialects, chosen.dialect, (dialect) => change({ dialect })), strictness);
}

async function definitions(tool) {
  const shown = h("div");
  const load = loader(shown);
  const show = (query) => load(async (signal) => json(await get(`definitions/${encodeURIComponent(tool.id)}`, query, signal)));
  return [await dialectBar(show), shown];
}

async function dryRun(tool, signal) {
  const key = `arguments.${tool.id}`;
  const typed = sessionStorage.getItem(key);
  const example = typed ? undefined : await get(`examples/${encodeURIComponent(tool.id)}`, {}, signal);
  const text = typed || pretty(example.arguments);
  const rows = Math.min(16, Math.max(5, text.split("\n").length + 1));
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run();
  const input = h("textarea.arguments.mono", { rows, spellcheck: "false", "aria-label": "Arguments as JSON", onkeydown, oninput }, text);
  const lacking = example?.problems.map(({ pointer, message }) => h("p.notice", {}, `This example needs your help at ${pointer || "/"}: ${message}`));
  const outcome = h("div.stack", { "aria-live": "polite" }, lacking);
  const load = loader(outcome);
  function oninput() {
    load(async () => null);
    sessionStorage.setItem(key, input.value);
  }
  const run = () =>
    load(async (signal) => {
      const given = input.value.trim() || "{}";
      JSON.parse(given);
      // Sent as typed, because parsing would round 64-bit ids.
      const body = `{"id":${JSON.stringify(tool.id)},"dry_run":true,"arguments":${given}}`;
      const result = await post("call", {}, body, signal);
      if (!result.ok) throw new Error(result.body);
      return [result.body.url ? code(asHttp(result.body), "http") : json(result.body), result.notes.map((note) => h("p.notice", {}, note))];
    });
  return [
    input,
    h("div.bar", {}, h("button.primary", { onclick: run }, "Show the request"), h("span.muted", {}, "Nothing is sent, and secrets are masked.")),
    outcome,
  ];
}

function asHttp({ method, url, headers, body }) {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return [`${method} ${url}`, ...lines, ...(body ? ["", body] : [])].join("\n");
}
