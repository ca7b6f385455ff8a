import { writeFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { type Exchange, expect, expectAccessible, recordCalls, test } from "./support";
import { expectSessionInert, recordMarkup } from "./support/markup";
import { exported, recordTrip, stepPanel } from "./support/recordings";

test("an exported file shows the views, steps, contexts and images with no server", async ({
  page,
  wakeline,
}) => {
  await recordTrip(wakeline);
  await recordCalls(wakeline, "other", [
    {
      request: { messages: [{ role: "user", content: "Private matter" }] },
      reply: { content: "Yes." },
    },
  ]);
  const { html, url } = await exported(wakeline, "trip");
  expect([wakeline.token, "Private matter"].filter((secret) => html.includes(secret))).toEqual([]);
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  const panel = stepPanel(page);

  await page.goto(url);
  for (const name of ["Conversation", "Timeline", "Waterfall"]) {
    await page.getByRole("tab", { name }).click();
    await expect(page.getByRole("tabpanel", { name })).toContainText("weather");
  }
  await page.getByRole("tabpanel").getByText("gpt-4o").first().click();
  await panel.getByRole("tab", { name: "Context" }).click();
  await expect(page).toHaveURL(/step=/);
  await page.reload();
  await expect(panel.getByRole("img", { name: "A recorded image" })).toHaveJSProperty(
    "naturalWidth",
    1,
  );
  await panel.getByRole("tab", { name: "Raw" }).click();
  await expect(panel).toContainText("Timetables");

  expect(requests.filter((it) => !it.startsWith("blob:") && !it.startsWith(url))).toEqual([]);
  await expectAccessible(page);
});

test("recorded text cannot break out of an exported file", async ({ page, wakeline }) => {
  await recordMarkup(wakeline, "markup");
  const { url } = await exported(wakeline, "markup");

  await expectSessionInert(page, (query) => page.goto(`${url}#/sessions/markup?${query}`));
});

test("an exported file runs no script but its own", async ({ page, wakeline, allowedErrors }) => {
  allowedErrors.push(/Content Security Policy|CSP/);
  await recordTrip(wakeline);
  const { html, url } = await exported(wakeline, "trip");
  await writeFile(
    new URL(url),
    html.replace("</noscript>", "</noscript><script>window.planted=1</script>"),
  );

  await page.goto(url);

  await expect(page.getByRole("tab", { name: "Waterfall" })).toBeVisible();
  expect(await page.evaluate(() => "planted" in window)).toBe(false);
});

test("a history that every call resends is in the file once, and comes back whole", async ({
  page,
  wakeline,
}) => {
  const messages: object[] = [];
  const script = Array.from({ length: 60 }, (_, turn): Exchange => {
    const reply = { content: `Answer ${turn}.` };
    messages.push({
      role: "user",
      content: `Question ${turn}. ${"More. ".repeat(99)}End ${turn}.`,
    });
    const request = { messages: [...messages] };
    messages.push({ role: "assistant", ...reply });
    return { request, reply };
  });
  await recordCalls(wakeline, "long", script);
  const { html, url } = await exported(wakeline, "long");

  expect(html.split("End 0.")).toHaveLength(2);
  await page.goto(`${url}#/sessions/long?step=60&tab=raw`);
  const saving = page.waitForEvent("download");
  await stepPanel(page).getByRole("button", { name: "Download" }).first().click();
  const request = await json(await (await saving).createReadStream());
  expect(request).toMatchObject(script.at(-1)?.request ?? []);
});
