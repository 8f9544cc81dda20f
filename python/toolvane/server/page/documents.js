// The playground's documents: edited, opened, dropped and saved, and kept over a reload.

import { sample } from "./api.js";
import { failure, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { download } from "./parts.js";

const MOST_BYTES = 16 << 20;
const KINDS = {
  spec: { label: "Spec", example: "sample.yaml", hint: "Paste a spec here, or drop its file" },
  overlay: { label: "Overlay", example: "sample-overlay.yaml", hint: "Paste an OpenAPI Overlay to apply to the spec" },
  old: { label: "Old version", example: "sample.yaml", hint: "Paste an older version to compare the spec with" },
};

/** `status` stands in the heading, and `onchange` is called after each edit. */
export function documents(status, onchange) {
  const complaint = h("div");
  const all = Object.fromEntries(Object.keys(KINDS).map((name) => [name, draft(name, onchange)]));
  const switches = Object.keys(KINDS).map((name) => h("button", { name, onclick: () => show(name) }, KINDS[name].label));
  let current;

  function show(name) {
    current = all[name];
    for (const button of switches) {
      button.ariaPressed = button.name === name;
      all[button.name].editor.element.hidden = button.name !== name;
    }
    return current;
  }

  async function open(load, target = current) {
    try {
      fill(complaint);
      target.replace(await load());
    } catch (error) {
      fill(complaint, failure(error, () => open(load, target)));
    }
  }

  const openFile = (file) => file && open(() => read(file));
  const picker = h("input", { type: "file", accept: ".json,.jsonl,.yaml,.yml", hidden: true, onchange: async () => {
    await openFile(picker.files[0]);
    picker.value = "";
  } });
  function drag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    current.editor.element.classList.toggle("target", event.type === "dragover");
    if (event.type === "drop") openFile(event.dataTransfer.files[0]);
  }
  function onexample() {
    const { example } = current;
    open(() => sample(example));
  }

  // Session storage does not outlive the tab, and holds only a few megabytes.
  addEventListener("beforeunload", (event) => Object.values(all).some((it) => it.isUnsaved()) && event.preventDefault());
  show("spec");
  const element = h(
    "section.source",
    {},
    h("div.heading", {}, h("h1", {}, "Playground"), status),
    h(
      "div.bar",
      {},
      h("div.segments", { role: "group", "aria-label": "Document" }, switches),
      h("div.bar", {}, h("button", { onclick: onexample }, "Example"), h("button", { onclick: () => picker.click() }, "Open…"), h("button", { onclick: () => current.save() }, "Save"), picker),
    ),
    complaint,
    Object.values(all).map((it) => it.editor.element),
  );
  return { ...all, element, show, dropping: { ondragover: drag, ondragleave: drag, ondrop: drag } };
}

function draft(name, onchange) {
  const { label, example, hint } = KINDS[name];
  const key = `playground.${name}`;
  let { text, isEdited } = JSON.parse(sessionStorage.getItem(key)) ?? { text: "", isEdited: false };
  const area = editor(label, hint, (typed) => change(typed, true));
  area.set(text);

  function keep() {
    try {
      sessionStorage.setItem(key, JSON.stringify({ text, isEdited }));
    } catch {
      // It is too large, and an older text must not come back in its place.
      sessionStorage.removeItem(key);
    }
  }
  function change(given, byHand) {
    [text, isEdited] = [given, byHand];
    onchange();
  }
  addEventListener("pagehide", keep);
  document.addEventListener("visibilitychange", keep);

  const isUnsaved = () => isEdited && text.trim() !== "";
  return {
    editor: area,
    example,
    isUnsaved,
    text: () => (text.trim() ? text : ""),
    replace(given) {
      if (isUnsaved() && !confirm(`Replace your ${label.toLowerCase()}? Its edits are not saved.`)) return;
      area.set(given);
      change(given, false);
    },
    save() {
      download(`${name}.${/^\s*[[{]/.test(text) ? "json" : "yaml"}`, text);
      isEdited = false;
    },
  };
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
