// Search as you type. On a wide screen the chosen hit is shown beside the list.

import { catalog, get } from "./api.js";
import { choice, count, empty, h, loader, toggle } from "./dom.js";
import { code, link, permission, toolLine } from "./parts.js";
import { toolCard } from "./tool.js";

const HITS = 20;
const TYPING_MS = 80;
const METHODS = { "": "Any method", get: "GET", post: "POST", put: "PUT", patch: "PATCH", delete: "DELETE" };
const wide = matchMedia("(min-width: 1000px)");

export async function searchPage(query) {
  const state = Object.fromEntries(["q", "server", "servers", "method", "tag", "read_only", "rerank"].map((name) => [name, query.get(name) ?? ""]));
  const results = h("div.results");
  const preview = h("div.preview");
  const status = h("span.status.muted", { role: "status" });
  const [loadResults, loadPreview] = [loader(results), loader(preview)];
  let hits = [];
  let current = -1;

  function change(update, delay = 0) {
    Object.assign(state, update);
    const given = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
    history.replaceState(null, "", given.size ? `#/?${given}` : "#/");
    return loadResults(search, delay);
  }

  async function search(signal) {
    page.dataset.state = state.q.trim() ? "searching" : "idle";
    [hits, current] = [[], -1];
    if (!state.q.trim()) {
      status.textContent = "";
      return welcome(await catalog);
    }
    const started = performance.now();
    ({ hits } = await get("search", { ...state, k: HITS }, signal));
    status.textContent = `${count(hits.length, "hit")} in ${Math.round(performance.now() - started)} ms`;
    if (!hits.length) {
      loadPreview(async () => null);
      return empty("No tool matches", "Try other words, or fewer filters.");
    }
    const doubt = hits[0].confidence < 0.5 && h("p.notice", {}, "Probably none of these fits. Try other words, or name the service.");
    const list = h("ul.rows.card", { "aria-label": "Hits" }, hits.map((hit, at) => h("li", {}, row(hit, at))));
    select(0, list);
    return [doubt, list];
  }

  function row(hit, at) {
    function onclick(event) {
      // A pointer's first click previews. Its second, like Enter, opens the tool's page.
      if (!wide.matches || !event.detail || event.ctrlKey || event.metaKey || at === current) return;
      event.preventDefault();
      select(at);
    }
    const share = `${Math.round(100 * hit.confidence)}%`;
    const meter = h("span.confidence", { role: "img", title: `Confidence ${share}` });
    meter.style.setProperty("--share", share);
    const origin = h("span.origin", {}, h("span.sub", {}, hit.server), permission(hit.permission));
    const onkeyup = ({ key }) => key === "Tab" && select(at);
    return h("a.row", { href: link("tools", hit.id), onclick, onkeyup }, toolLine(hit, origin), meter);
  }

  function select(at, list = results) {
    current = at;
    const rows = list.querySelectorAll("a.row");
    rows.forEach((each, other) => each.setAttribute("aria-current", other === at));
    const { id, variants } = hits[at];
    if (wide.matches) loadPreview((signal) => toolCard(id, signal, { heading: "h2", variants }));
    return rows[at];
  }

  async function onkeydown(event) {
    const typing = event.target.matches("input[type=search]");
    if (event.isComposing || !(typing || event.target.matches("a.row"))) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && hits.length) {
      event.preventDefault();
      const chosen = select((current + step + hits.length) % hits.length);
      if (typing) chosen.scrollIntoView({ block: "nearest" });
      else chosen.focus();
    } else if (event.key === "Enter" && typing) {
      if (results.hasAttribute("aria-busy")) await change({});
      if (hits.length) location.hash = link("tools", hits[current].id);
    }
  }

  const input = (name, label, placeholder) =>
    h("input", {
      type: "search",
      name,
      value: state[name],
      placeholder,
      "aria-label": label,
      autocomplete: "off",
      spellcheck: "false",
      autofocus: name === "q",
      oninput: (event) => change({ [name]: event.target.value }, TYPING_MS),
    });

  const { tools, servers } = await catalog;
  const page = h(
    "div.page.search",
    { onkeydown },
    h("div.hero", {}, h("h1", {}, "Find the right tool"), h("p.muted", {}, `Search ${count(tools, "tool")} of ${count(servers, "server")}, as a model would.`)),
    h(
      "div.query",
      { role: "search" },
      h("div.box", {}, input("q", "What should the tool do?", "What should the tool do?"), h("kbd", { "aria-hidden": "true" }, "/"), input("server", "Service", "on which service?")),
      h(
        "div.bar",
        {},
        choice("Method", METHODS, state.method, (method) => change({ method })),
        input("servers", "Only these servers", "Server id"),
        input("tag", "Only this tag", "Tag"),
        toggle("Read-only", Boolean(state.read_only), (read_only) => change({ read_only })),
        toggle("Rerank", Boolean(state.rerank), (rerank) => change({ rerank })),
        status,
      ),
    ),
    h("div.split", {}, results, preview),
  );
  wide.onchange = () => hits.length && select(current);
  loadResults(search);
  return page;
}

function welcome({ configured }) {
  const url = new URL("mcp", location.href).href;
  const headers = sessionStorage.getItem("token") ? { Authorization: "Bearer YOUR_TOKEN" } : undefined;
  const config = JSON.stringify({ mcpServers: { toolvane: { type: "http", url, headers } } }, null, 2);
  const callable = configured.length
    ? `It can call ${count(configured.length, "configured server")}.`
    : "To let it make calls, name servers in toolvane.toml.";
  return h(
    "section.welcome.card",
    {},
    h("div", {}, h("h2", {}, "Connect a model"), h("p.muted", {}, `Add this to an MCP client's config. The model gets five small tools that search, describe and call all of these. ${callable}`)),
    code(config, "json"),
  );
}
