// Writes JSON files as YAML with js-yaml's defaults, as many generators of specs do.
//
//     node to_yaml.cjs NODE_MODULES FROM TO

const fs = require("node:fs");
const path = require("node:path");

const [modules, from, to] = process.argv.slice(2);
const yaml = require(path.resolve(modules, "js-yaml"));

for (const name of fs.readdirSync(from)) {
  const document = JSON.parse(fs.readFileSync(path.join(from, name), "utf8"));
  fs.writeFileSync(path.join(to, name.replace(/json$/, "yaml")), yaml.dump(document));
}
