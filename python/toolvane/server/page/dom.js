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

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const failure = (error) => h("p.notice.error", { role: "alert" }, error.message);

export const empty = (title, ...advice) =>
  h("div.empty", {}, h("strong", {}, title), h("p", {}, advice));

/**
 * Returns a function that fills `target` with what `render(signal)` gives, or with its error.
 * Each use cancels the one before, so a slow reply never replaces a newer one.
 */
export function loader(target) {
  let controller;
  return async (render, delay = 0) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    target.setAttribute("aria-busy", "true");
    if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
    if (signal.aborted) return;
    const content = await render(signal).catch(failure);
    if (signal.aborted) return;
    fill(target, content);
    target.removeAttribute("aria-busy");
  };
}

/** A list that grows by a page whenever its button is pressed. */
export async function paged(fetchPage, row) {
  const list = h("ul.rows.card");
  const more = h("button.more", { onclick: () => extend().then(focus, (e) => more.replaceWith(failure(e))) });
  const focus = (first) => first?.querySelector("a")?.focus();
  async function extend() {
    more.disabled = true;
    const { total, items } = await fetchPage(list.children.length);
    const rows = items.map((item) => h("li", {}, row(item)));
    list.append(...rows);
    const left = total - list.children.length;
    Object.assign(more, { disabled: false, hidden: left <= 0 });
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    return rows[0];
  }
  return (await extend()) && [list, more];
}

/** Tabs as WAI-ARIA describes them: one stop for Tab, and arrows within. */
export function tabs(label, panes, { selected, onselect } = {}) {
  const names = Object.keys(panes);
  const panel = h("div.panel", { role: "tabpanel" });
  const load = loader(panel);
  const buttons = names.map((name) => h("button", { role: "tab", onclick: () => select(name) }, name));
  let current;
  function select(name) {
    current = name;
    buttons.forEach((button, at) => {
      button.setAttribute("aria-selected", names[at] === name);
      button.tabIndex = names[at] === name ? 0 : -1;
    });
    panel.setAttribute("aria-label", name);
    onselect?.(name);
    load(async (signal) => panes[name](signal));
  }
  function onkeydown({ key }) {
    const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[key];
    if (!step) return;
    const at = (names.indexOf(current) + step) % names.length;
    buttons[at].focus();
    select(names[at]);
  }
  select(names.includes(selected) ? selected : names[0]);
  const element = h("div.tabs", {}, h("div", { role: "tablist", "aria-label": label, onkeydown }, buttons), panel);
  return Object.assign(element, { refresh: () => select(current) });
}

export function choice(label, options, value, onchange) {
  const entries = Array.isArray(options) ? options.map((name) => [name, name]) : Object.entries(options);
  return h(
    "select",
    { "aria-label": label, onchange: (event) => onchange(event.target.value) },
    entries.map(([key, text]) => h("option", { value: key, selected: key === value }, text)),
  );
}

export const toggle = (label, checked, onchange) =>
  h(
    "label.toggle",
    {},
    h("input", { type: "checkbox", checked, onchange: (event) => onchange(event.target.checked) }),
    label,
  );
