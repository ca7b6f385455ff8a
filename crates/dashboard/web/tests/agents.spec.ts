import { expect, expectAccessible, listedSessions, recordCalls, run, test } from "./support";

/** The page looks every five seconds for what the store does not show. */
const SOON = { timeout: 12_000 };

test("what is live shows, with each agent's sources", async ({ page, wakeline }) => {
  await page.goto(wakeline.link("/agents"));
  await expect(page.getByText("Nothing has arrived yet")).toBeVisible();
  await wakeline.record(run({ id: "busy", status: "running" }));
  const request = { messages: [{ role: "user", content: "Hello" }] };
  await recordCalls(wakeline, "chat", [{ request, reply: { content: "Hi" } }]);
  const region = (name: string) => page.getByRole("region", { name });
  await expect(region("Live sessions")).toContainText("busy");
  await expect(region("Recorders")).toContainText("1 call seen · 1 stored · 0 dropped", SOON);
  await expect(page.locator("tbody tr")).toHaveText([
    /wired.*Proxy 1 step/,
    /coder.*Events 1 step/,
  ]);
  await expectAccessible(page);
  await page.getByRole("table").getByRole("link", { name: "coder" }).click();
  await expect(listedSessions(page)).toHaveText(["busy"]);
});

test("what the receiver refuses shows, though nothing is stored", async ({ page, wakeline }) => {
  await page.goto(wakeline.link("/agents"));
  await expect(page.getByText("has refused nothing")).toBeVisible();
  const headers = { "content-type": "application/json" };
  await fetch(`${wakeline.origin}/v1/traces`, { method: "POST", headers, body: "{" });
  await expect(page.getByRole("region", { name: "Refusals" })).toContainText("×1", SOON);
  await expectAccessible(page);
});

test("a recorder that cannot store says why", async ({ page, wakeline }) => {
  const counts = { seen_calls: 5, stored_calls: 3, dropped_calls: 2 };
  const recorders = [
    { id: "stalled", session_id: "fix-42", ...counts, store_error: "the disk is full" },
  ];
  const json = { agents: [], traced: [], troubles: [], recorders };
  await page.route("**/api/v1/agents", (route) => route.fulfill({ json }));
  await page.goto(wakeline.link("/agents"));
  await expect(page.getByRole("listitem")).toHaveText(/Cannot store.*2 dropped.*the disk is full/);
  await expect(page.getByRole("link", { name: "Its session" })).toHaveAttribute(
    "href",
    "/sessions/fix-42",
  );
});
