// One tool: its arguments, its response, its definitions and a dry run.

import { catalog, get, post } from "./api.js";
import { choice, empty, h, loader, tabs, toggle } from "./dom.js";
import { code, copyButton, json, link, method, passage, permission, plain } from "./parts.js";
import { example, schemaTree } from "./schema.js";

// Kept from tool to tool, so that they are easy to compare.
const chosen = { tab: undefined, dialect: "openai", strict: false };

export async function toolPage(id, signal) {
  return h("div.page.narrow", {}, await toolCard(id, signal, { heading: "h1" }));
}

export async function toolCard(id, signal, { heading, variants = [] }) {
  const tool = await get(`tools/${encodeURIComponent(id)}`, {}, signal);
  const title = tool.summary || tool.name;
  const description = plain(tool.description).replace(tool.summary, (found, at) => (at ? found : "")).replace(/^[.\s]+/, "");
  const panes = {
    Arguments: () => schemaTree(tool.input_schema, { grouped: Boolean(tool.method) }) || empty("No arguments", "This tool is called as it is."),
    Response: () => (tool.output_schema && schemaTree(tool.output_schema, {})) || empty("Not described", "The spec does not say what this tool returns."),
    Definition: () => definitions(tool),
    "Dry run": () => dryRun(tool),
  };
  return h(
    "article.tool.card",
    {},
    h(
      "header",
      {},
      h("div.crumbs", {}, h("a", { href: link("servers", tool.server) }, tool.server), "/", h("span.mono", {}, tool.name), copyButton("Copy id", tool.id)),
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
      variants.length > 0 && h("details.editions", {}, h("summary", {}, `Also in ${variants.length} other edition${variants.length > 1 ? "s" : ""}`), variants.map((other) => h("a.mono", { href: link("tools", other) }, other))),
    ),
    tabs("About this tool", panes, { selected: chosen.tab, onselect: (name) => (chosen.tab = name) }),
  );
}

/** The choice of a dialect, which calls `onchange` with the query that asks for it. */
export async function dialectBar(onchange) {
  const { dialects } = await catalog;
  const change = (update) => {
    const { dialect, strict } = Object.assign(chosen, update);
    onchange({ dialect, strict });
  };
  change({});
  return h(
    "div.bar",
    {},
    choice("Dialect", dialects, chosen.dialect, (dialect) => change({ dialect })),
    toggle("Strict", chosen.strict, (strict) => change({ strict })),
  );
}

async function definitions(tool) {
  const shown = h("div");
  const load = loader(shown);
  const show = (query) => load(async (signal) => json(await get(`definitions/${encodeURIComponent(tool.id)}`, query, signal)));
  return [await dialectBar(show), shown];
}

function dryRun(tool) {
  const text = JSON.stringify(example(tool.input_schema), null, 2);
  const rows = Math.min(16, Math.max(5, text.split("\n").length + 1));
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run();
  const input = h("textarea.arguments.mono", { rows, spellcheck: "false", "aria-label": "Arguments as JSON", onkeydown }, text);
  const outcome = h("div.stack", { "aria-live": "polite" });
  const load = loader(outcome);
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
