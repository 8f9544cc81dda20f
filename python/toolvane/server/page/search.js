// Search as you type. On a wide screen the chosen hit is shown beside the list.

import { addressed, link } from "./address.js";
import { get } from "./api.js";
import { about } from "./catalog.js";
import { choice, count, empty, fill, h, loader, toggle } from "./dom.js";
import { pretty } from "./json.js";
import { code, permission, toolLine } from "./parts.js";
import { toolCard } from "./tool.js";

const HITS = 20;
const SUGGESTIONS = 5;
const TYPING_MS = 80;
const METHODS = { "": "Any method", get: "GET", post: "POST", put: "PUT", patch: "PATCH", delete: "DELETE" };
const wide = matchMedia("(min-width: 1000px)");

export async function searchPage(query) {
  const [state, update] = addressed(query, ["q", "server", "servers", "method", "tag", "read_only", "rerank"]);
  const size = h("p.muted");
  const results = h("div.results");
  const preview = h("div.preview");
  const status = h("span.status.muted", { role: "status" });
  const [loadResults, loadPreview] = [loader(results), loader(preview)];
  let hits = [];
  let current = -1;

  function change(changes, delay = 0) {
    update(changes);
    return loadResults(search, delay);
  }

  async function search(signal) {
    page.dataset.state = state.q.trim() ? "searching" : "idle";
    [hits, current] = [[], -1];
    if (!state.q.trim()) {
      status.textContent = "";
      return welcome(await about());
    }
    const { user } = await about();
    const started = performance.now();
    ({ hits } = await get("search", { ...state, servers: state.servers.trim(), own: Boolean(user), k: HITS }, signal));
    status.textContent = `${count(hits.length, "hit")} in ${Math.round(performance.now() - started)} ms`;
    if (!hits.length) {
      loadPreview(async () => null);
      return (await otherServers(signal)) || empty("No tool matches", "Try other words, or fewer filters.");
    }
    const doubt = hits[0].confidence < 0.5 && h("p.notice", {}, "Probably none of these fits. Try other words, or name the service.");
    const list = h("ul.rows.card", { "aria-label": "Hits" }, hits.map((hit, at) => h("li", {}, row(hit, at))));
    select(0, list);
    return [doubt, list];
  }

  /** The servers that the filter may mean, if it is no id and no pattern. */
  async function otherServers(signal) {
    const given = state.servers.trim();
    if (!given || /[*?]/.test(given)) return;
    const { servers } = await get("servers", { q: given, limit: 500 }, signal);
    const ids = servers.map(({ id }) => id);
    if (ids.includes(given)) return;
    const nearest = ids.sort((a, b) => b.includes(given) - a.includes(given) || a.length - b.length).slice(0, SUGGESTIONS);
    const choose = (id) => change({ servers: (serversField.value = id) });
    const buttons = nearest.map((id) => [" ", h("button.small.mono", { onclick: () => choose(id) }, id)]);
    return empty(`No server has the id ${given}`, ids.length ? ["Did you mean", buttons] : h("a", { href: "#/servers" }, "See the servers"));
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
    return h("a.row", { href: link("tools", hit.id), onclick }, toolLine(hit, origin), meter);
  }

  function select(at, list = results) {
    current = at;
    const rows = list.querySelectorAll("a.row");
    // The list is one stop for Tab, and the arrow keys move within it.
    rows.forEach((each, other) => Object.assign(each, { ariaCurrent: other === at, tabIndex: other === at ? 0 : -1 }));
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

  async function refresh() {
    const { tools, servers } = await about();
    fill(size, `Search ${count(tools, "tool")} of ${count(servers, "server")}, as a model would.`);
    if (!hits.length) await loadResults(search);
  }

  const serversField = input("servers", "Only these servers", "Server id");
  const page = h(
    "div.page.search",
    { onkeydown },
    h("div.hero", {}, h("h1", {}, "Find the right tool"), size),
    h(
      "div.query",
      { role: "search" },
      h("div.box", {}, input("q", "What should the tool do?", "What should the tool do?"), h("kbd", { "aria-hidden": "true" }, "/"), input("server", "Service", "on which service?")),
      h(
        "div.bar",
        {},
        choice("Method", METHODS, state.method, (method) => change({ method })),
        serversField,
        input("tag", "Only this tag", "Tag"),
        toggle("Read-only", Boolean(state.read_only), (read_only) => change({ read_only })),
        toggle("Rerank", Boolean(state.rerank), (rerank) => change({ rerank })),
        status,
      ),
    ),
    h("div.split", {}, results, preview),
  );
  wide.onchange = () => hits.length && select(current);
  await refresh();
  return Object.assign(page, { refresh });
}

function welcome({ configured }) {
  const url = new URL("mcp", location.href).href;
  const headers = sessionStorage.getItem("token") ? { Authorization: "Bearer YOUR_TOKEN" } : undefined;
  const config = pretty({ mcpServers: { toolvane: { type: "http", url, headers } } });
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
