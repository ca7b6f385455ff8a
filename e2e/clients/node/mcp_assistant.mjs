// Calls every tool of `wakeline mcp serve` through the official client, and prints what it saw.
// Its argument is Wakeline's program.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "assistant", version: "1" });
await client.connect(
  new StdioClientTransport({ command: process.argv[2], args: ["mcp", "serve"] }),
);

const { tools } = await client.listTools();
const answers = {};
async function ask(name, input = {}) {
  const { content, isError } = await client.callTool({ name, arguments: input });
  if (isError) throw new Error(`${name}: ${content[0].text}`);
  answers[name] = JSON.parse(content[0].text);
  return answers[name];
}

const { sessions } = await ask("list_sessions");
const { id, title } = await ask("get_session");
const { steps } = await ask("list_steps", { session: id, kind: ["tool"] });
await ask("get_step", { session: id, step: String(steps[0].step) });
await ask("get_usage", { period: "today" });
await ask("list_interruptions");
await ask("search", { text: title.split(" ")[0] });
await ask("diff_sessions", { a: sessions[2].id, b: id });
const misfit = await client.callTool({ name: "get_usage", arguments: { period: "never" } });

await client.close();
console.log(JSON.stringify({ tools, answers, misfit }));
