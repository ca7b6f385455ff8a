import type { Page } from "@playwright/test";
import {
  expect,
  expectAccessible,
  failedTool,
  listedSessions,
  recordCalls,
  run,
  test,
} from "./support";
import { stepPanel } from "./support/recordings";

const WEEKS = [
  run({ id: "broken", steps: [failedTool("no rule to make target")], status: "failed" }),
  run({
    id: "asked",
    daysAgo: 2,
    agent: "writer",
    inputTokens: 800_000,
    steps: [{ type: "approval", name: "publish", decision: "approved", duration_ms: 4000 }],
  }),
  run({ id: "last week", daysAgo: 9, inputTokens: 800_000 }),
].flat();

function figure(page: Page, label: string) {
  return page.getByRole("main").getByRole("link", { name: new RegExp(`^${label} `) });
}

test("figures are compared with the period before", async ({ page, wakeline }) => {
  await wakeline.record(WEEKS);
  await page.goto(wakeline.link());
  await expect(figure(page, "Cost")).toContainText("$3.00 up 50%");
  await expect(figure(page, "Session success")).toContainText("50% down 50 pt");
  await expect(page.getByRole("link", { name: "Period before $2.00" })).toBeVisible();

  await page.getByLabel("Period").selectOption("Last 30 days");
  await expect(figure(page, "Cost")).toContainText("$5.00");
  await page.getByLabel("Agent", { exact: true }).selectOption("writer");
  await expect(figure(page, "Cost")).toContainText("$2.00");
  await figure(page, "Sessions").click();
  await expect(page).toHaveURL(/\/sessions\?period=30d&agent=writer$/);
});

test("each figure and bar leads to the sessions behind it", async ({ page, wakeline }) => {
  await wakeline.record(WEEKS);
  await page.goto(wakeline.link());
  const chart = page.getByRole("region", { name: "Over time" });
  const ways = [
    [figure(page, "Cost"), ["asked", "broken"]],
    [figure(page, "Session success"), ["broken"]],
    [figure(page, "Tool success"), ["broken"]],
    [figure(page, "Interruption rate"), ["broken"]],
    [figure(page, "Approval wait"), ["asked"]],
    [chart.getByRole("link", { name: ": $2.00" }), ["asked"]],
    [chart.getByRole("link", { name: /^coder/ }), ["broken"]],
    [chart.getByRole("link", { name: /^Period before/ }), ["last week"]],
  ] as const;
  for (const [link, titles] of ways) {
    await link.click();
    await expect(listedSessions(page)).toHaveText(titles);
    await page.goBack();
  }
});

test("the chart's choices are in the address", async ({ page, wakeline }) => {
  await wakeline.record(WEEKS);
  await page.goto(wakeline.link());
  await page.getByRole("radio", { name: "Tokens" }).click();
  await page.getByRole("radio", { name: "By agent" }).press("ArrowRight");
  await page.reload();
  await expect(page.getByRole("link", { name: "gpt-4o 1.2M" })).toBeVisible();
});

test("a model with no price is not shown as free", async ({ page, wakeline }) => {
  await wakeline.record(run({ id: "local", model: "home-made" }));
  await page.goto(wakeline.link());
  await expect(figure(page, "Cost")).toContainText("unpriced");
  await expect(page.getByRole("radio", { name: "Tokens" })).toBeChecked();
});

test("a figure says which calls it leaves out", async ({ page, wakeline }) => {
  const steps = [
    { type: "model_call", model: "gpt-4o", output: "No usage." },
    failedTool("no rule to make target"),
    { type: "tool_call", name: "shell", arguments: {}, status: "cancelled" },
  ];
  await wakeline.record([...run({ id: "a", steps }), ...run({ id: "b", model: "home-made" })]);
  await page.goto(wakeline.link());
  await expect(figure(page, "Cost")).toContainText("2 calls of unknown cost");
  await expect(figure(page, "Tokens")).toContainText("1 call reported no usage");
  await expect(figure(page, "Tool success")).toContainText("1 of 1 call failed");
});

test("usage limits show until they are reset", async ({ page, wakeline }) => {
  const plan = "anthropic-ratelimit-unified-5h";
  const headers = {
    [`${plan}-utilization`]: "0.42",
    [`${plan}-reset`]: `${Math.floor(Date.now() / 1000) + 9000}`,
    "x-ratelimit-limit-tokens": "1000",
    "x-ratelimit-remaining-tokens": "150",
    "x-ratelimit-reset-tokens": "59s",
  };
  const request = { messages: [{ role: "user", content: "Hello" }] };
  await recordCalls(wakeline, "s", [{ request, reply: { content: "Hi." }, headers }]);
  await page.clock.install();
  await page.goto(wakeline.link());
  const limits = page.getByRole("region", { name: "Usage limits" });
  await expect(limits).toContainText(/anthropic · 5h.*42% usedResets in 2 h \d+ min/);
  await expect(limits).toContainText(/tokens · gpt-4o.*85% usedResets in \d+ s/);

  await page.clock.fastForward("02:00");
  await expect(limits).not.toContainText("85% used");
});

test("a crash leads to the last step before it", async ({ page, demo }) => {
  await page.goto(demo.link());
  await page.getByRole("link", { name: /^Agent crash/ }).click();
  const last = await page.locator("[data-step-number]").last().getAttribute("data-step-number");
  await expect(stepPanel(page)).toContainText(`Step ${last} ·`);
});

test("an interruption shows as it happens, one click from its step", async ({ page, wakeline }) => {
  await wakeline.record(run({ id: "a/b", status: "running" }));
  await page.goto(wakeline.link());
  await expect(page.getByText("Nothing needs your attention")).toBeVisible();

  await wakeline.record([{ session_id: "a/b", ...failedTool("no rule to make target") }]);
  await page.getByRole("link", { name: /^Tool failure/ }).click();
  const [{ step_id: step }] = JSON.parse(await wakeline.run(["interruption", "list", "--json"]));
  await expect(page).toHaveURL(
    `${wakeline.origin}/sessions/a%2Fb?${new URLSearchParams({ step })}`,
  );
});

test("the gravest interruption comes before later ones", async ({ page, wakeline }) => {
  const refused = {
    type: "model_call",
    model: "gpt-4o",
    http_status: 401,
    error: "Invalid API key",
  };
  await wakeline.record([...WEEKS, ...run({ id: "locked out", daysAgo: 3, steps: [refused] })]);
  await page.goto(wakeline.link());
  const open = page.getByRole("region", { name: "Open interruptions" });
  await expect(open.locator("strong")).toHaveText(["Authentication error", "Tool failure"]);
});

test("the demo's overview is accessible", async ({ page, demo }) => {
  await page.goto(demo.link());
  await expect(page.getByRole("listitem").first()).toBeVisible();
  await expectAccessible(page);
});
