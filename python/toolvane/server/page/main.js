// Shows the view that the address's fragment names.

import { catalog } from "./api.js";
import { count, empty, h, loader } from "./dom.js";
import { playgroundPage } from "./playground.js";
import { searchPage } from "./search.js";
import { serverPage, serversPage } from "./servers.js";
import { toolPage } from "./tool.js";

const main = document.querySelector("main");
const load = loader(main);

async function view(section, id, query, signal) {
  if (section === "") return searchPage(query);
  if (section === "tools") return toolPage(decodeURIComponent(id), signal);
  if (section === "servers") return id ? serverPage(decodeURIComponent(id), signal) : serversPage(query);
  if (section === "playground") return playgroundPage();
  return h("div.page", {}, empty("There is no such page", h("a", { href: "#/" }, "Go to the search")));
}

async function navigate() {
  const [, section, id, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)/);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.section === (section || "search") ? "page" : null;
  }
  await load((signal) => view(section, id, new URLSearchParams(query), signal));
  const heading = section && main.querySelector("h1")?.textContent;
  document.title = heading ? `${heading} · toolvane` : "toolvane";
  scrollTo(0, 0);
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

navigate();
catalog.then(({ tools, servers }) => {
  document.getElementById("size").textContent = `${count(tools, "tool")} · ${count(servers, "server")}`;
});
