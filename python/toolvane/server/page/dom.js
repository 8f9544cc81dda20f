// Building elements. Strings only ever become text nodes, so text from a spec stays text.

/** `h("a.chip.small", {href, onclick}, ...children)`. Absent attributes and children are skipped. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  const fragment = document.createDocumentFragment();
  for (const child of present) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export const number = (amount) => amount.toLocaleString("en");

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** An error, with a button for `retry` if trying again may help. */
export const failure = (error, retry) =>
  h("p.notice.error", { role: "alert" }, error.message, retry && error.isTransient && h("button.small", { onclick: retry }, "Try again"));

export const empty = (title, ...advice) =>
  h("div.empty", {}, h("strong", {}, title), h("p", {}, advice));

/**
 * Returns a function that fills `target` with what `render(signal)` gives, or with its error.
 * Each use cancels the one before, so a slow reply never replaces a newer one. Until the
 * reply is there, the old content's actions are off, so that nothing outdated is copied or saved.
 * A use gives true unless it was cancelled, which `outer`, the signal of a loader around it, does too.
 */
export function loader(target, outer) {
  let controller;
  return async function load(render, delay = 0) {
    controller?.abort();
    controller = new AbortController();
    const signal = outer ? AbortSignal.any([controller.signal, outer]) : controller.signal;
    target.setAttribute("aria-busy", "true");
    const actions = target.querySelectorAll(".actions button");
    for (const button of actions) button.disabled = true;
    if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
    if (signal.aborted) return;
    const content = await render(signal).catch((error) => failure(error, () => load(render)));
    if (signal.aborted) return;
    fill(target, content);
    target.removeAttribute("aria-busy");
    // The playground is shown again later.
    for (const button of actions) button.disabled = false;
    return true;
  };
}

/** Tabs as WAI-ARIA describes them: one stop for Tab, and arrows within. */
export function tabs(label, panes, { selected, onselect } = {}) {
  const names = Object.keys(panes);
  const panel = h("div.panel", { role: "tabpanel" });
  const load = loader(panel);
  const buttons = names.map((name) => h("button", { role: "tab", onclick: () => select(name) }, name));
  let current;
  function select(name, delay) {
    current = name;
    buttons.forEach((button, at) => {
      button.setAttribute("aria-selected", names[at] === name);
      button.tabIndex = names[at] === name ? 0 : -1;
    });
    panel.setAttribute("aria-label", name);
    onselect?.(name);
    return load(async (signal) => panes[name](signal), delay);
  }
  function onkeydown({ key }) {
    const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[key];
    if (!step) return;
    const at = (names.indexOf(current) + step) % names.length;
    buttons[at].focus();
    select(names[at]);
  }
  const ready = select(names.includes(selected) ? selected : names[0]);
  const element = h("div.tabs", {}, h("div", { role: "tablist", "aria-label": label, onkeydown }, buttons), panel);
  return Object.assign(element, { ready, select, refresh: (delay) => select(current, delay) });
}

export function choice(label, options, value, onchange) {
  const entries = Array.isArray(options) ? options.map((name) => [name, name]) : Object.entries(options);
  return h(
    "select",
    { "aria-label": label, onchange: (event) => onchange(event.target.value) },
    entries.map(([key, text]) => h("option", { value: key, selected: key === value }, text)),
  );
}

/** `onchange` gets the text, and how long to wait for more typing. */
export const filterField = (label, value, onchange, attributes = {}) =>
  h("input", { type: "search", value, placeholder: label, "aria-label": label, oninput: (event) => onchange(event.target.value, 120), ...attributes });

export const toggle = (label, checked, onchange) =>
  h(
    "label.toggle",
    {},
    h("input", { type: "checkbox", checked, onchange: (event) => onchange(event.target.checked) }),
    label,
  );
