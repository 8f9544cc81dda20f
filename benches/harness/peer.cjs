// Runs @samchon/openapi on each spec in a list, and prints one line of JSON for each.
//
//     node peer.cjs NODE_MODULES LIST.json [OUT]
//
// LIST.json is an array of paths. With the folder OUT, each spec is converted and written there.
// Without, it is converted and made into tools, and its line holds `tools`, `refused` and the
// `wall` and `cpu` seconds that HttpLlm.application alone took. Any line may hold `failure`.

const fs = require("node:fs");
const path = require("node:path");

const [modules, list, out] = process.argv.slice(2);
const { HttpLlm, OpenApi } = require(path.resolve(modules, "@samchon/openapi"));

function run(file, number) {
  try {
    const document = OpenApi.convert(JSON.parse(fs.readFileSync(file, "utf8")));
    if (out) {
      fs.writeFileSync(path.join(out, `${number}.json`), JSON.stringify(document));
      return {};
    }
    const [started, used] = [performance.now(), process.cpuUsage()];
    const { functions, errors } = HttpLlm.application({ document });
    const { user, system } = process.cpuUsage(used);
    const [wall, cpu] = [(performance.now() - started) / 1e3, (user + system) / 1e6];
    return { tools: functions.length, refused: errors.length, wall, cpu };
  } catch (error) {
    return { failure: String(error).split("\n")[0].slice(0, 200) };
  }
}

for (const [number, file] of JSON.parse(fs.readFileSync(list, "utf8")).entries()) {
  // Written at once, so that a watcher knows which spec a crash or a hang belongs to.
  fs.writeSync(1, JSON.stringify(run(file, number)) + "\n");
}
