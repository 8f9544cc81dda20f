// `prism mock --errors` for many specs in one process: reads a path a line, answers with an address.
const { createInterface } = require("node:readline");
const { createLogger } = require("@stoplight/prism-core");
const { getHttpOperationsFromSpec } = require("@stoplight/prism-http");
const { createServer } = require("@stoplight/prism-http-server");

const config = {
  mock: { dynamic: false },
  checkSecurity: true,
  validateRequest: true,
  validateResponse: true,
  errors: true,
};

async function main() {
  const components = { logger: createLogger("prism", { enabled: false }) };
  for await (const path of createInterface({ input: process.stdin })) {
    const operations = await getHttpOperationsFromSpec(path);
    const server = createServer(operations, { cors: false, config, components });
    process.stdout.write(`${await server.listen(0, "127.0.0.1")}\n`);
  }
  process.exit();
}

main();
