// Lists that are too long to show at once. `fetchPage(offset)` gives `{ total, items }`.

import { failure, fill, h, number } from "./dom.js";

export const PAGE_SIZE = 50;

/** Fills `list`, which then grows by a page whenever its button is pressed. */
export async function growing(list, fetchPage, row) {
  const more = h("button.more", { onclick });
  const complaint = h("div");
  async function extend() {
    const { total, items } = await fetchPage(list.children.length);
    list.append(...items.map(row));
    const left = total - list.children.length;
    more.hidden = left <= 0 || !items.length;
    more.textContent = `Show more (${number(left)} left)`;
  }
  async function onclick() {
    if (more.ariaDisabled) return;
    // Unlike `disabled`, this keeps the focus on it.
    more.ariaDisabled = "true";
    fill(complaint, await extend().catch(failure));
    more.ariaDisabled = null;
  }
  await extend();
  return [list, complaint, more];
}

/** The page with this number, or the last one, and a way to any other. Nothing if the list is empty. */
export async function paged(wanted, fetchPage, row, onturn) {
  const page = Math.min(Math.max(1, parseInt(wanted) || 1), 1e6);
  const { total, items } = await fetchPage((page - 1) * PAGE_SIZE);
  const last = Math.ceil(total / PAGE_SIZE);
  if (page > last) return last > 0 && paged(last, fetchPage, row, onturn);
  const list = h("ul.rows.card", {}, items.map((item) => h("li", {}, row(item))));
  if (last === 1) return list;

  async function turn(to, label) {
    const frame = list.parentElement;
    await onturn(to);
    if (frame.getBoundingClientRect().top < 0) frame.scrollIntoView();
    frame.querySelector(`[aria-label="${label}"]`)?.focus({ preventScroll: true });
  }
  const step = (label, sign, to) =>
    h("button", { "aria-label": label, title: label, disabled: to === page || to < 1 || to > last, onclick: () => turn(to, label) }, sign);
  const field = h("input", { type: "number", min: 1, max: last, value: page, "aria-label": "Page", onchange: () => turn(field.value, "Page") });
  const first = (page - 1) * PAGE_SIZE + 1;
  return [
    list,
    h(
      "div.bar.pager",
      {},
      h("span.muted", {}, `${number(first)}–${number(first + items.length - 1)} of ${number(total)}`),
      step("First page", "«", 1),
      step("Previous page", "‹", page - 1),
      field,
      step("Next page", "›", page + 1),
      step("Last page", "»", last),
    ),
  ];
}
