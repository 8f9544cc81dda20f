// A JSON Schema as a tree of fields. Levels are built when opened, so recursion costs nothing.

import { h } from "./dom.js";
import { passage, plain } from "./prose.js";

const MOST_VALUES = 12;
const MOST_DEPTH = 6;
const FACTS = { default: "default", minimum: "min", maximum: "max", maxLength: "max length", pattern: "pattern" };

/** Follows references, joins `allOf`, and sees through a union with null. */
function resolve(schema, root, depth = 0) {
  if (typeof schema !== "object" || !schema || depth > MOST_DEPTH) return {};
  const { $ref, allOf = [], ...own } = schema;
  const name = $ref && decodeURIComponent($ref.split("/").pop()).replaceAll("~1", "/").replaceAll("~0", "~");
  const parts = [...($ref ? [root.$defs?.[name]] : []), ...allOf];
  const solid = branches(own).filter((branch) => branch.type !== "null");
  if (solid.length === 1) {
    parts.push(solid[0]);
    delete own.oneOf;
    delete own.anyOf;
  }
  return [...parts.map((part) => resolve(part, root, depth + 1)), own].reduce(
    (joined, part) => ({
      ...joined,
      ...part,
      properties: { ...joined.properties, ...part.properties },
      required: [...joined.required, ...(part.required ?? [])],
    }),
    { title: name, required: [] },
  );
}

const branches = (schema) => schema.oneOf ?? schema.anyOf ?? [];

function typeName(schema, root, depth = 0) {
  const inner = (part) => (depth < 2 ? typeName(resolve(part, root), root, depth + 1) : "…");
  if (schema.type === "array") return `${schema.items ? inner(schema.items) : "any"}[]`;
  if (schema.type) return [schema.type].flat().join(" | ");
  const names = [...new Set(branches(schema).map(inner))];
  return names.join(" | ") || ("const" in schema ? typeof schema.const : "any");
}

/** The rows below a schema, as `[name, schema, required]`. Those of a list are its items'. */
function members(schema, root, depth = 0) {
  if (schema.items && depth < MOST_DEPTH) return members(resolve(schema.items, root), root, depth + 1);
  const fields = Object.entries(schema.properties ?? {}).map(([name, it]) => [name, it, schema.required.includes(name)]);
  const options = branches(schema).map((branch) => resolve(branch, root));
  const worthListing = options.some((it) => it.enum || it.items || "const" in it || Object.keys(it.properties ?? {}).length);
  const others = typeof schema.additionalProperties === "object" ? [["(any key)", schema.additionalProperties]] : [];
  return [
    ...fields.sort((a, b) => b[2] - a[2]),
    ...(worthListing ? options.map((it, at) => [`(${it.title ?? `option ${at + 1}`})`, it]) : []),
    ...others,
  ];
}

function facts(schema) {
  const values = schema.enum ?? schema.items?.enum ?? ("const" in schema ? [schema.const] : []);
  const shown = (value) => h("code", {}, typeof value === "string" && value ? value : JSON.stringify(value));
  const all = [
    ...values.slice(0, MOST_VALUES).map(shown),
    ...(values.length > MOST_VALUES ? [h("span", {}, `and ${values.length - MOST_VALUES} more`)] : []),
    ...Object.keys(FACTS).filter((key) => key in schema).map((key) => h("span", {}, `${FACTS[key]} `, shown(schema[key]))),
  ];
  return all.length > 0 && h("div.facts", {}, all);
}

function field([name, given, required], root) {
  const schema = resolve(given, root);
  const below = members(schema, root);
  const nested = below.length > 0 && h("details", {}, h("summary", {}, `${below.length} ${branches(schema).length ? "options" : below.length > 1 ? "fields" : "field"}`));
  if (nested) nested.addEventListener("toggle", () => nested.append(list(below, root)), { once: true });
  return h(
    "li.field",
    {},
    h(
      "div.head",
      {},
      h("span.name.mono", {}, name),
      h("span.type", {}, typeName(schema, root), schema.format && ` · ${schema.format}`),
      required && h("span.required", {}, "required"),
      schema.deprecated && h("span.chip", {}, "deprecated"),
    ),
    schema.description && passage(plain(schema.description), 240),
    facts(schema),
    nested,
  );
}

const list = (rows, root) => h("ul.fields", {}, rows.map((row) => field(row, root)));

/** The fields of `root`, or nothing if it says nothing. With `grouped`, its first level gives headings. */
export function schemaTree(root, { grouped }) {
  const top = resolve(root, root);
  const rows = members(top, root);
  if (!grouped) return rows.length ? list(rows, root) : top.type && top.type !== "object" && list([["(value)", root]], root);
  const sections = Object.entries(top.properties).map(([name, group]) => {
    const inside = resolve(group, root);
    const fields = inside.items ? [] : members(inside, root);
    return h("section.group", {}, h("h3", {}, name), list(fields.length ? fields : [[name, group, top.required.includes(name)]], root));
  });
  return sections.length > 0 && sections;
}
