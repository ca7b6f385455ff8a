// The least of agents: it runs the shell commands that its model asks for, until there are none.

import { execSync } from "node:child_process";

const messages = [{ role: "user", content: "Tidy up the project" }];

async function ask() {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "gpt-4o", messages }),
  });
  const { message } = (await response.json()).choices[0];
  messages.push(message);
  return message.tool_calls;
}

for (let calls = await ask(); calls; calls = await ask()) {
  for (const call of calls) {
    const { command } = JSON.parse(call.function.arguments);
    messages.push({ role: "tool", tool_call_id: call.id, content: `${execSync(command)}` });
  }
}
