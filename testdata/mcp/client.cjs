// Drives an MCP server over stdio with the official TypeScript SDK.
//
//   node client.cjs COMMAND [ARG…] < steps.json
//
// A step is {"tool", "arguments"}, {"resource"}, or an array of steps to run at
// once. It prints a line for the list of tools, then one for each step. The SDK
// holds every result to its tool's output schema. A call may have a "timeout" in
// milliseconds, which with "progress" starts again at each report.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "test", version: "1" });
const patient = { timeout: 120_000 };

function run(step) {
  if (Array.isArray(step)) return Promise.all(step.map(run));
  const options = { timeout: step.timeout ?? patient.timeout };
  if (step.progress) Object.assign(options, { onprogress() {}, resetTimeoutOnProgress: true });
  const call = step.resource
    ? client.readResource({ uri: step.resource }, patient)
    : client.callTool({ name: step.tool, arguments: step.arguments }, undefined, options);
  return call.catch((error) => ({ thrown: error.message }));
}

async function main() {
  const steps = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
  const [command, ...args] = process.argv.slice(2);
  client.onerror = (error) => { // such as a line on stdout that is not protocol
    console.error(error);
    process.exitCode = 1;
  };
  await client.connect(new StdioClientTransport({ command, args, env: process.env }), patient);
  console.log(JSON.stringify(await client.listTools()));
  for (const step of steps) console.log(JSON.stringify(await run(step)));
  await client.close();
}

main();
