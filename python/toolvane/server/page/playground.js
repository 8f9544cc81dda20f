// A pasted or dropped spec: validated, emended, downgraded, shown as tools and compared with an older one.

import { post } from "./api.js";
import { documents } from "./documents.js";
import { choice, count, empty, failure, fill, h, loader, number, tabs } from "./dom.js";
import { pretty } from "./json.js";
import { growing } from "./lists.js";
import { leftOut, noteGroups } from "./notes.js";
import { code, download, json, toolLine } from "./parts.js";
import { prose } from "./prose.js";
import { dialectBar } from "./tool.js";

const TYPING_MS = 300;
const TOOLS_PAGE = 200;
const VERSIONS = { "3.0": "OpenAPI 3.0", "2.0": "Swagger 2.0" };

// Built once, so that the spec is still there after a visit to another page.
let page;

export async function playgroundPage() {
  return (page ??= build());
}

function build() {
  const options = { to: "3.0", format: "yaml" };
  const verdict = h("span", { role: "status" });
  const loadVerdict = loader(verdict);
  const source = documents(verdict, () => check(TYPING_MS));
  let validation;
  let validating = new AbortController();

  function send(route, query, signal, names = ["spec", "overlay"]) {
    const form = new FormData();
    // As files, because a form rewrites the line ends of its other fields.
    for (const name of names) if (source[name].text()) form.append(name, new Blob([source[name].text()]));
    return post(`spec/${route}`, query, form, signal);
  }

  /** One request serves the verdict and the list of problems. One that failed is made again. */
  function validated() {
    const mine = (validation ??= send("validate", {}, validating.signal));
    mine.catch(() => validation === mine && (validation = undefined));
    return mine;
  }

  // The server takes one spec at a time, so requests for an older text must not stay in its queue.
  function check(delay) {
    validating.abort();
    validating = new AbortController();
    validation = undefined;
    panes.refresh(delay);
    showVerdict(delay);
  }

  const showVerdict = (delay) =>
    loadVerdict(async (signal) => {
      const result = source.spec.text() && (await validated().catch(() => undefined));
      if (signal.aborted) return;
      const isSpec = result && result.format !== "tool_list";
      source.spec.editor.mark(isSpec ? result.problems : []);
      return isSpec && h("span.chip", { "data-tone": result.valid ? "allow" : "error" }, result.valid ? "valid" : count(result.errors, "error"));
    }, delay);

  async function problems() {
    const { format, problems, errors, warnings } = await validated();
    showVerdict();
    if (format === "tool_list") return empty("This is a list of tools", "It has no standard to be checked against. ", h("button.plain", { onclick: () => panes.select("Tools") }, "See its tools"));
    if (!problems.length) return empty("No problems", "This spec follows the standard of its version.");
    const row = (problem) =>
      h(
        "button.row.problem",
        { "data-severity": problem.severity, onclick: () => problem.line && source.show("spec").editor.jump(problem.line, problem.column ?? 1) },
        h("span.what", {}, h("span", {}, prose(problem.message)), h("span.sub.mono", {}, `${problem.severity} · ${problem.code} · ${problem.pointer || "/"}`)),
        problem.line && h("span.sub.amount", {}, `line ${problem.line}`),
      );
    return [
      h("p.muted", {}, `${count(errors, "error")} and ${count(warnings, "warning")}`, cut(problems, errors + warnings)),
      h("ul.rows.card", {}, problems.map((problem) => h("li", {}, row(problem)))),
    ];
  }

  function converted(downgraded, outer) {
    const shown = h("div.stack");
    const load = loader(shown, outer);
    const show = (update) =>
      load(async (signal) => {
        const { format, to } = Object.assign(options, update);
        const version = downgraded ? to : "3.1";
        const result = await send("convert", { to: version, format }, signal);
        const save = h("button.small", { onclick: () => download(`openapi-${version}.${format}`, result.document) }, "Download");
        return [code(result.document, format, save), losses(result)];
      });
    show({});
    return [
      h(
        "div.bar",
        {},
        downgraded ? choice("Version", VERSIONS, options.to, (to) => show({ to })) : h("span.muted", {}, "OpenAPI 3.1, as"),
        choice("Format", { yaml: "YAML", json: "JSON" }, options.format, (format) => show({ format })),
      ),
      shown,
    ];
  }

  async function tools(outer) {
    const shown = h("div.stack");
    const load = loader(shown, outer);
    const show = (query) => load((signal) => toolList(query.dialect, (range, signal) => send("tools", { ...query, ...range }, signal), signal));
    return [await dialectBar(show), shown];
  }

  async function changes(signal) {
    if (source.old.text()) return changeList(await send("diff", {}, signal, ["old", "spec", "overlay"]));
    const onclick = () => source.old.replace(source.spec.text());
    return empty("Compare two versions", "Paste the older one under Old version, or ", h("button.plain", { onclick }, "start from the spec as it is now"), ".");
  }

  const start = () =>
    empty("Try a spec", "Swagger 2.0, OpenAPI 3.x, a Postman collection, a Google Discovery document, or a list of MCP or OpenAI tools. The server does not keep it.");
  const withSpec = (pane) => (signal) => (source.spec.text() ? pane(signal) : start());
  const panes = tabs("Results", {
    Problems: withSpec(problems),
    Emended: withSpec((signal) => converted(false, signal)),
    Downgraded: withSpec((signal) => converted(true, signal)),
    Tools: withSpec(tools),
    Changes: withSpec(changes),
  });
  return h("div.page.playground", source.dropping, source.element, panes);
}

const cut = (listed, total) => total > listed.length && `, of which the first ${number(listed.length)} are listed`;

function losses(result) {
  const { notes, total_notes } = result;
  const fetchPage = async (code) => {
    const items = notes.filter((note) => note.code === code);
    return { total: items.length, items };
  };
  return (
    total_notes > 0 && [
      h("h2.label", {}, "Repairs and losses"),
      h("p.muted", {}, count(total_notes, "note"), total_notes > notes.length && ". Each kind lists its first 1,000, and toolvane convert --json gives all."),
      noteGroups(result, fetchPage),
    ]
  );
}

async function toolList(dialect, fetchTools, signal) {
  const first = await fetchTools({ limit: TOOLS_PAGE }, signal);
  if (!first.total) return [empty("No tools", "This spec has no usable operations."), leftOut(first.skipped)];
  const fetchPage = async (offset) => ({ total: first.total, items: (offset ? await fetchTools({ offset, limit: TOOLS_PAGE }) : first).tools });
  const row = (tool) => {
    const details = h("details", {}, h("summary", {}, toolLine(tool)));
    const body = () => (tool.error ? failure({ message: tool.error }) : json(tool.definition));
    details.addEventListener("toggle", () => details.append(body()), { once: true });
    details.open = tool === first.tools[0];
    return details;
  };
  const outcome = h("div.stack");
  const onclick = () =>
    loader(outcome)(async () => {
      const { tools } = await fetchTools({ all: true });
      download(`tools-${dialect}.json`, pretty(tools.filter((tool) => !tool.error).map((tool) => tool.definition)));
      return tools.filter((tool) => tool.error).map((tool) => h("p.notice", {}, `The file lacks ${tool.name}: ${tool.error}`));
    });
  return [
    h("div.bar.actions", {}, h("span.muted", {}, count(first.total, "tool")), h("button.small", { onclick }, "Download all")),
    outcome,
    leftOut(first.skipped),
    await growing(h("div.card.groups"), fetchPage, row),
  ];
}

function changeList({ total, breaking, changes }) {
  if (!total) return empty("No changes", "Both versions give the same tools.");
  const row = (change) =>
    h(
      "li.row.problem",
      { "data-severity": change.breaking && "error" },
      h("span.what", {}, h("span", {}, h("strong", {}, change.tool.slice(change.tool.indexOf("/") + 1)), ": ", prose(change.message)), h("span.sub.mono", {}, change.code, change.pointer && ` · ${change.pointer}`)),
      change.breaking && h("span.chip", { "data-tone": "error" }, "breaking"),
    );
  return [h("p.muted", {}, `${count(total, "change")}, ${number(breaking)} breaking`, cut(changes, total)), h("ul.rows.card", {}, changes.map(row))];
}
