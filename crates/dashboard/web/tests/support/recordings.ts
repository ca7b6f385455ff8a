import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { type Exchange, recordCalls } from "./model";
import type { Wakeline } from "./wakeline";

/** A PNG of one pixel. */
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export function stepPanel(page: Page) {
  return page.getByRole("complementary", { name: "Step" });
}

/** Exports a session, and stops every process that could answer the page. */
export async function exported(wakeline: Wakeline, session: string) {
  const html = await wakeline.run(["export", session, "--format", "html"]);
  const file = join(wakeline.home, `${session}.html`);
  await writeFile(file, html);
  await wakeline.stop();
  return { html, url: pathToFileURL(file).href };
}

/** Leaves the dashboard first, which would complain of the server's end. */
export async function openExport(page: Page, wakeline: Wakeline, session: string) {
  await page.goto("about:blank");
  await page.goto((await exported(wakeline, session)).url);
}

export function toolCall(id: string, name: string, given: object) {
  return { id, type: "function", function: { name, arguments: JSON.stringify(given) } };
}

export function toolDefinition(name: string, description: string) {
  const parameters = { type: "object", properties: { city: { type: "string", description } } };
  return { type: "function", function: { name, description, parameters } };
}

export function image(url: string) {
  return { type: "image_url", image_url: { url } };
}

/** Steps: 1 a call with an image, 2 its tool, 3 a call that fails, 4 its retry, 5 a new prompt. */
export function recordTrip(wakeline: Wakeline, session = "trip") {
  const system = (time: string) => ({ role: "system", content: `Plan trips.\nIt is ${time}.` });
  const content = [
    { type: "text", text: "Is it dry in Lyon?" },
    image(`data:image/png;base64,${PIXEL}`),
  ];
  const question = { role: "user", content };
  const asking = { tool_calls: [toolCall("c1", "weather", { city: "Lyon" })] };
  const result = {
    role: "tool",
    tool_call_id: "c1",
    content: '{"sky": "clear", "station": 9007199254740993}',
  };
  const answer = { content: "It is **dry**." };
  const history = [question, { role: "assistant", ...asking }, result];
  const thanks = [
    { role: "assistant", ...answer },
    { role: "user", content: "Thanks" },
  ];
  const tools = [
    toolDefinition("weather", "Today's weather"),
    toolDefinition("trains", "Timetables"),
  ];
  const script: Exchange[] = [
    { request: { tools, messages: [system("9:00"), question] }, reply: asking },
    { request: { tools, messages: [system("9:00"), ...history] }, reply: 429 },
    { request: { tools, messages: [system("9:00"), ...history] }, reply: answer },
    {
      request: { tools, messages: [system("9:15"), ...history, ...thanks] },
      reply: { content: "Enjoy." },
    },
  ];
  return recordCalls(wakeline, session, script);
}

/** Records one tool step, number 1, for each result, in a session of the result's name. */
export function recordResults(wakeline: Wakeline, results: Record<string, string>) {
  const events = Object.entries(results).map(([session_id, result]) => ({
    session_id,
    type: "tool_call",
    name: "fetch",
    arguments: {},
    result,
  }));
  return wakeline.record(events);
}
