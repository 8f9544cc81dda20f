// The catalog's servers, sorted and filtered by their health.

import { addressed, link } from "./address.js";
import { get } from "./api.js";
import { choice, count, empty, filterField, h, loader } from "./dom.js";
import { healthChart } from "./health.js";
import { paged } from "./lists.js";
import { configured, monogram } from "./parts.js";

const ORDERS = { "": "By id", tools: "Most tools", findings: "Most findings", errors: "Most errors", poor_tools: "Most poor tools", repairs: "Most repairs" };

export async function serversPage(query, signal) {
  const [state, update] = addressed(query, ["q", "sort", "having", "rule", "page"]);
  const list = h("div.stack");
  const load = loader(list);

  function row(server) {
    const { findings, errors, repairs, poor_tools, rules } = server.health ?? {};
    const chips = [
      configured(server),
      state.rule && h("span.chip", { "data-tone": "ask" }, `${rules[state.rule].toLocaleString("en")} × ${state.rule}`),
      state.sort === "poor_tools" && poor_tools > 0 && h("span.chip", { "data-tone": "ask" }, count(poor_tools, "poor tool")),
      errors > 0 && h("span.chip", { "data-tone": "error" }, count(errors, "error")),
      !state.rule && findings > 0 && h("span.chip", { "data-tone": "ask" }, count(findings, "finding")),
      repairs > 0 && h("span.chip", {}, count(repairs, "repair")),
    ];
    return h(
      "a.row.listed",
      { href: link("servers", server.id) + (state.rule && `?${new URLSearchParams({ tab: "findings", open: state.rule })}`) },
      monogram(server),
      h("span.what", {}, h("span.title", {}, server.title || server.id), h("span.sub.mono", {}, server.id)),
      h("span.chips", {}, chips),
      h("span.sub.amount", {}, count(server.tools, "tool")),
    );
  }

  function show(changes, delay) {
    update(changes);
    return load(async (signal) => {
      const { page, ...filters } = state;
      const fetchPage = async (offset) => {
        const { total, servers } = await get("servers", { ...filters, health: true, offset }, signal);
        return { total, items: servers };
      };
      const advice = state.rule || state.having ? "Press the chosen bar or figure again to see the others." : "The filter looks at ids and titles.";
      return (await paged(page, fetchPage, row, (page) => show({ page }))) || empty("No server matches", advice);
    }, delay);
  }

  const narrow = (changes, delay) => show({ ...changes, page: "" }, delay);
  const chart = healthChart(state, narrow, () => show({}), signal);
  const refresh = () => chart.refresh().then(() => show({}));
  await refresh();
  const page = h(
    "div.page.narrow",
    {},
    h("h1", {}, "Servers"),
    chart.element,
    h("div.bar.filters", {}, filterField("Filter servers", state.q, (q, delay) => narrow({ q }, delay), { autofocus: true }), choice("Order", ORDERS, state.sort, (sort) => narrow({ sort }))),
    list,
  );
  return Object.assign(page, { refresh });
}
