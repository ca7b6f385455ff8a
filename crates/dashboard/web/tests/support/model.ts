import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Wakeline } from "./wakeline";

/** The model's part of a call, in the form of OpenAI's Chat Completions. */
export interface Turn {
  /** The assistant's message, or an HTTP status to fail with. */
  reply: { content?: string; tool_calls?: object[] } | number;
  /** Of the response. */
  headers?: Record<string, string>;
  /** Happens while the model thinks. */
  meanwhile?: () => Promise<unknown>;
}

export interface Exchange extends Turn {
  request: { messages: object[]; tools?: object[] };
}

const MODEL = "gpt-4o";
const JSON_TYPE = { "content-type": "application/json" };

/** Records a session from the wire: each request passes `wakeline proxy` to a scripted model. */
export function recordCalls(wakeline: Wakeline, session: string, script: Exchange[]) {
  return withModel(script, async (upstream) => {
    const proxy = await wakeline.proxy(upstream);
    const headers = { ...JSON_TYPE, "x-wakeline-session": session, "x-wakeline-agent": "wired" };
    for (const { request } of script) {
      const body = JSON.stringify({ model: MODEL, ...request });
      await (await fetch(`${proxy}/v1/chat/completions`, { method: "POST", headers, body })).text();
    }
    // The proxy stores a call after it has answered, and a reading command waits for that.
    await wakeline.run(["sessions"]);
  });
}

/** Has a model on loopback give these replies in turn, for as long as `use` takes. */
export async function withModel(script: Turn[], use: (origin: string) => Promise<unknown>) {
  const pending = [...script];
  const model = createServer(async (request, response) => {
    const { reply = 500, headers, meanwhile } = pending.shift() ?? {};
    const isFailure = typeof reply === "number";
    const body = isFailure ? { error: { message: `HTTP ${reply}` } } : completion(reply);
    request.resume();
    await meanwhile?.();
    response.writeHead(isFailure ? reply : 200, { ...JSON_TYPE, ...headers });
    response.end(JSON.stringify(body));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  try {
    await use(`http://127.0.0.1:${(model.address() as AddressInfo).port}`);
  } finally {
    model.close();
  }
}

function completion(message: Exclude<Turn["reply"], number>) {
  const finish_reason = message.tool_calls ? "tool_calls" : "stop";
  return {
    id: `chatcmpl-${crypto.randomUUID()}`,
    object: "chat.completion",
    model: MODEL,
    choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }],
    usage: { prompt_tokens: 1000, completion_tokens: 100 },
  };
}
