// A text area with line numbers, marks on faulty lines, and a way to jump to one.

import { fill, h } from "./dom.js";

export function editor(label, placeholder, oninput) {
  const area = h("textarea.mono", { "aria-label": label, spellcheck: "false", wrap: "off", autocapitalize: "off", placeholder, onscroll: draw, oninput: typed });
  const numbers = h("div.mono");
  const band = h("div.band", { hidden: true });
  const element = h("div.editor", {}, h("div.gutter", { "aria-hidden": "true" }, numbers), band, area);
  let lines = [""];
  let marks = new Map();
  let focused = 0;

  const lineHeight = () => parseFloat(getComputedStyle(area).lineHeight);

  function edited() {
    lines = area.value.split("\n");
    focused = 0;
    draw();
  }

  function typed() {
    edited();
    oninput(area.value);
  }

  // Only the lines in view get a number, so a spec of any length costs the same.
  function draw() {
    if (!element.offsetParent) return;
    const height = lineHeight();
    const first = Math.floor(area.scrollTop / height);
    const length = Math.min(lines.length - first, Math.ceil(area.clientHeight / height) + 1);
    fill(numbers, Array.from({ length }, (_, at) => h("div", { "data-severity": marks.get(first + at + 1) }, first + at + 1)));
    numbers.style.translate = `0 ${first * height - area.scrollTop}px`;
    band.hidden = !focused;
    band.style.translate = `0 ${(focused - 1) * height - area.scrollTop}px`;
  }
  new ResizeObserver(draw).observe(area);

  return {
    element,
    set(text) {
      area.value = text;
      area.setSelectionRange(0, 0);
      area.scrollTo(0, 0);
      edited();
    },
    mark(problems) {
      // Errors come first, and so are set last.
      marks = new Map(problems.toReversed().map(({ line, severity }) => [line, severity]));
      draw();
    },
    /** Both count from 1, and `column` counts characters rather than UTF-16 units. */
    jump(line, column = 1) {
      const above = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
      const offset = above + [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
      area.setSelectionRange(offset, offset);
      area.focus();
      area.scrollTop = (line - 1) * lineHeight() - area.clientHeight / 3;
      focused = line;
      draw();
    },
  };
}
