// A pasted or dropped spec: validated, emended, downgraded and shown as tools.

import { post } from "./api.js";
import { choice, count, empty, failure, fill, h, loader, tabs } from "./dom.js";
import { editor } from "./editor.js";
import { code, json, noteGroups, prose, toolLine } from "./parts.js";
import { dialectBar } from "./tool.js";

const TYPING_MS = 300;
const MOST_BYTES = 16 << 20;
const VERSIONS = { "3.0": "OpenAPI 3.0", "2.0": "Swagger 2.0" };

// Built once, so that the spec is still there after a visit to another page.
let page;

export async function playgroundPage() {
  return (page ??= build());
}

function build() {
  const options = { to: "3.0", format: "yaml" };
  let spec = "";
  let validation;
  let timer;

  const verdict = h("span", { role: "status" });
  const complaint = h("div");
  const text = editor("Spec", (value) => {
    clearTimeout(timer);
    timer = setTimeout(() => check(value), TYPING_MS);
  });

  async function check(value) {
    spec = value;
    const mine = (validation = spec.trim() ? post("spec/validate", {}, spec) : undefined);
    fill(complaint);
    panes.refresh();
    const result = await mine?.catch(() => undefined);
    if (mine !== validation) return;
    text.mark(result?.problems ?? []);
    fill(verdict, result && h("span.chip", { "data-tone": result.valid ? "allow" : "error" }, result.valid ? "valid" : count(result.errors, "error")));
  }

  async function open(file) {
    try {
      if (file) text.set(await read(file));
    } catch (error) {
      fill(complaint, failure(error));
    }
  }

  async function problems() {
    const { problems, errors, warnings } = await validation;
    if (!problems.length) return empty("No problems", "This spec follows the standard of its version.");
    const row = (problem) =>
      h(
        "button.row.problem",
        { "data-severity": problem.severity, onclick: () => text.jump(problem.line ?? 1, problem.column ?? 1) },
        h("span.what", {}, h("span", {}, prose(problem.message)), h("span.sub.mono", {}, `${problem.severity} · ${problem.code} · ${problem.pointer || "/"}`)),
        problem.line && h("span.sub.amount", {}, `line ${problem.line}`),
      );
    const cut = errors + warnings > problems.length && `, of which the first ${problems.length} are listed`;
    return [
      h("p.muted", {}, `${count(errors, "error")} and ${count(warnings, "warning")}`, cut),
      h("ul.rows.card", {}, problems.map((problem) => h("li", {}, row(problem)))),
    ];
  }

  function converted(downgraded) {
    const shown = h("div.stack");
    const load = loader(shown);
    const show = (update) =>
      load(async (signal) => {
        const { format, to } = Object.assign(options, update);
        const version = downgraded ? to : "3.1";
        const { document, notes } = await post("spec/convert", { to: version, format }, spec, signal);
        const save = h("button.small", { onclick: () => download(`openapi-${version}.${format}`, document) }, "Download");
        return [code(document, format, save), notes.length > 0 && h("h2.label", {}, "Repairs and losses"), noteGroups(notes)];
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

  async function tools() {
    const shown = h("div.stack");
    const load = loader(shown);
    const show = (query) => load(async (signal) => toolList(await post("spec/tools", { ...query, limit: 200 }, spec, signal)));
    return [await dialectBar(show), shown];
  }

  const sample = async () => text.set(await (await fetch("page/sample.yaml")).text());
  const start = () => empty("Try a spec", "Swagger 2.0 or OpenAPI 3.x, as JSON or YAML. It is not stored, and not added to the catalog.");
  const withSpec = (pane) => () => (spec.trim() ? pane() : start());
  const panes = tabs("Results", {
    Problems: withSpec(problems),
    Emended: withSpec(() => converted(false)),
    Downgraded: withSpec(() => converted(true)),
    Tools: withSpec(tools),
  });

  const picker = h("input", { type: "file", accept: ".json,.yaml,.yml", hidden: true, onchange: () => open(picker.files[0]).then(() => (picker.value = "")) });
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  function drag(event) {
    if (!hasFiles(event)) return;
    event.preventDefault();
    text.element.classList.toggle("target", event.type === "dragover");
    if (event.type === "drop") open(event.dataTransfer.files[0]);
  }
  return h(
    "div.page.playground",
    { ondragover: drag, ondragleave: drag, ondrop: drag },
    h(
      "section.source",
      {},
      h("div.heading", {}, h("h1", {}, "Playground"), verdict, h("button", { onclick: sample }, "Example"), h("button", { onclick: () => picker.click() }, "Open…"), picker),
      complaint,
      text.element,
    ),
    panes,
  );
}

function toolList({ total, tools, skipped }) {
  const row = (tool) => {
    const details = h("details", {}, h("summary", {}, toolLine(tool)));
    const body = () => (tool.error ? failure({ message: tool.error }) : json(tool.definition));
    details.addEventListener("toggle", () => details.append(body()), { once: true });
    details.open = tool === tools[0];
    return details;
  };
  return [
    total ? h("div.card.groups", {}, tools.map(row)) : empty("No tools", "This spec has no usable operations."),
    total > tools.length && h("p.muted", {}, `These are the first ${tools.length} of ${count(total, "tool")}.`),
    skipped.map(({ pointer, reason }) => h("p.notice", {}, `Left out ${pointer}: ${reason}`)),
  ];
}

async function read(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than 16 MiB. Use toolvane validate and toolvane convert.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 or UTF-16 text.`);
  }
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
