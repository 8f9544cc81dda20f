// The registry's health: how many servers break each of lint's rules.

import { get } from "./api.js";
import { count, failure, fill, h, number } from "./dom.js";

const POLL_MS = 1000;
const FIRST_RULES = 6;

/**
 * A chart whose bars and figures choose the `rule` and `having` of `state` through `onchange`.
 * It follows the server's linting until `signal` aborts, and calls `ondone` when a wait for that is over.
 */
export function healthChart(state, onchange, ondone, signal) {
  const element = h("section.health.card", { "aria-label": "Health" });
  let health;
  let showsAll = false;
  let timer;

  async function refresh() {
    clearTimeout(timer);
    const wasWaiting = health && health.linted < health.servers;
    try {
      health = await get("lint");
    } catch (error) {
      return fill(element, failure(error, refresh));
    }
    draw();
    if (health.linted < health.servers) timer = setTimeout(() => signal.aborted || refresh(), POLL_MS);
    else if (wasWaiting) ondone();
  }

  function filter(selector, name, value, ...content) {
    const isChosen = state[name] === value;
    function onclick() {
      onchange({ [name]: isChosen ? "" : value });
      draw();
    }
    return h(selector, { "aria-pressed": String(isChosen), "data-key": `${name} ${value}`, onclick }, content);
  }

  const figure = (having, total, label) => filter("button.figure", "having", having, h("strong", {}, number(total)), ` ${label}`);

  function bar({ code, servers, findings }) {
    const track = h("span.track");
    track.style.setProperty("--share", `${(100 * servers) / health.linted}%`);
    const amounts = [h("span.amount", {}, count(servers, "server")), h("span.amount.total", {}, count(findings, "finding"))];
    return filter("button.rule", "rule", code, h("span.title.mono", {}, code), track, amounts);
  }

  function draw() {
    const { servers, linted, clean, failing, repaired, rules } = health;
    const focused = element.querySelector(":focus")?.dataset.key;
    const shown = rules.filter((rule, at) => showsAll || at < FIRST_RULES || rule.code === state.rule);
    function onclick() {
      showsAll = !showsAll;
      draw();
    }
    const status = linted < servers ? `Linting: ${number(linted)} of ${count(servers, "server")} so far` : `${number(clean)} of ${count(servers, "server")} without a finding`;
    fill(
      element,
      h("div.heading", {}, h("h2", {}, "Health by rule"), h("span.sub", {}, status)),
      h("div.figures", {}, figure("findings", linted - clean, "with findings"), figure("errors", failing, "with errors"), figure("repairs", repaired, "repaired")),
      rules.length > 0 && h("div.rules", {}, shown.map(bar)),
      rules.length > FIRST_RULES && h("button.plain", { "data-key": "all", onclick }, showsAll ? "Fewer rules" : `All ${rules.length} rules`),
    );
    [...element.querySelectorAll("button")].find((button) => focused && button.dataset.key === focused)?.focus({ preventScroll: true });
  }

  return { element, refresh };
}
