// An MCP server on standard input and output, whose one tool answers only from its third call on.

import { createInterface } from "node:readline";

let calls = 0;

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "archive", version: "1.0.0" },
  }),
  "tools/list": () => ({
    tools: [
      {
        name: "lookup",
        description: "Looks the greeting up",
        inputSchema: { type: "object", properties: {} },
        annotations: { readOnlyHint: true },
      },
    ],
  }),
  "tools/call": () => {
    calls += 1;
    const isError = calls < 3;
    const text = isError ? "The archive is temporarily unavailable" : "Found in the archive";
    return { isError, content: [{ type: "text", text }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = methods[method]?.(params);
  const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
