// Shows the view that the address's fragment names.

import { signOut } from "./api.js";
import { about, catalog } from "./catalog.js";
import { count, empty, fill, h, loader } from "./dom.js";
import { playgroundPage } from "./playground.js";
import { searchPage } from "./search.js";
import { serverPage } from "./server.js";
import { serversPage } from "./servers.js";
import { toolPage } from "./tool.js";

const main = document.querySelector("main");
const load = loader(main);

// How far each entry of the history was scrolled. The browser would restore that before the view is there.
const scrolled = new Map();
history.scrollRestoration = "manual";
let entry;
let arriving;

async function view(section, id, query, signal) {
  if (section === "") return searchPage(query);
  if (section === "tools") return toolPage(decodeURIComponent(id), query, signal);
  if (section === "servers") return id ? serverPage(decodeURIComponent(id), query, signal) : serversPage(query, signal);
  if (section === "playground") return playgroundPage();
  return h("div.page", {}, empty("There is no such page", h("a", { href: "#/" }, "Go to the search")));
}

async function navigate() {
  if (!main.hasAttribute("aria-busy")) scrolled.set(entry, scrollY);
  entry = history.state ?? Math.random();
  history.replaceState(entry, "");
  const [, section, id, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)/);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.section === (section || "search") ? "page" : null;
  }
  arriving = load((signal) => view(section, id, new URLSearchParams(query), signal));
  if (!(await arriving)) return;
  const heading = section && main.querySelector("h1")?.textContent;
  document.title = heading ? `${heading} · toolvane` : "toolvane";
  scrollTo(0, scrolled.get(entry) ?? 0);
  // On a phone, focusing a field would cover the page with the keyboard.
  const field = matchMedia("(hover: hover)").matches && main.querySelector("[autofocus]");
  (field || main).focus({ preventScroll: true });
}

addEventListener("hashchange", navigate);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  const field = main.querySelector("input[type=search]");
  if (field) field.select();
  else location.hash = "#/";
  field?.focus();
});

// A view with counts of the catalog can either `refresh` them, or say that it `isOutdated` as a whole.
catalog.addEventListener("change", async ({ detail: before }) => {
  const { tools, servers, user } = await about();
  fill(document.getElementById("size"), `${count(tools, "tool")} · ${count(servers, "server")}`);
  fill(document.getElementById("user"), user && [h("span.title", {}, user), h("button.small", { onclick: signOut }, "Sign out")]);
  // A view that is still loading may have read the old counts.
  if (!before || !(await arriving)) return;
  const shown = main.firstElementChild;
  shown?.refresh?.();
  if ((await shown?.isOutdated?.()) && shown.isConnected) navigate();
});

navigate();
about().catch(() => {});
