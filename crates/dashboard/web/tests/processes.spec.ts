import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./support";

const MIB = 2 ** 20;
const BY_TRACER = { wakeline: { sources: ["ebpf"] } };

/** A live agent that searches in vain, and then compiles so many files. */
function tracedSession(files: number): object[] {
  const start = Date.now() - 60_000;
  const at = (second: number, length = 0) => ({
    time: new Date(start + second * 1000),
    duration_ms: length * 1000,
  });
  const deed = (id: string, input: string, when: object, process: object) => ({
    ...{ type: "process", id, name: input.split(" ")[0], input, pid: 4242, ...when },
    process: { deed: "exec", parent_id: "bot", ...process },
  });
  const task = "Build it";
  const call = { type: "model_call", model: "gpt-4o", task };
  const shell = (command: string) => ({
    type: "tool_call",
    name: "shell",
    arguments: { command },
    result: "done",
    task,
  });
  const vitals = {
    ...{ at: new Date(), processes: 3, cpu_ms: 4200, cpu_percent: 12, lost_events: 5 },
    ...{ memory_bytes: 200 * MIB, peak_memory_bytes: 340 * MIB },
  };
  const compiled = { parent_id: "make", exit_code: 0, cpu_ms: 80 };
  return [
    {
      type: "session_start",
      ...at(0),
      agent: "bot",
      pid: 7,
      folder: "/app",
      unit: "bot.service",
      container: "3f2a9c",
      vitals,
    },
    {
      ...deed("bot", "python3 bot.py", { time: new Date(start) }, { parent_id: null }),
      status: "running",
    },
    { ...deed("tls", "10.0.0.1:443", at(0.5), { deed: "connect" }), host: "api.test" },
    {
      ...call,
      ...at(1, 1),
      output: "Let me look.",
      usage: { input_tokens: 900, output_tokens: 9 },
    },
    { ...shell("grep -r TODO src"), ...at(2, 1) },
    {
      ...deed("grep", "grep -r TODO src", at(2.1, 0.2), { exit_code: 1, cpu_ms: 4 }),
      status: "error",
    },
    { ...shell("make"), ...at(4, 20) },
    deed("make", "make -j8", at(4.1, 19), { exit_code: 0, cpu_ms: 310 }),
    ...Array.from({ length: files }, (_, n) =>
      deed(`cc${n}`, `cc -c part${n}.c`, at(5 + n / 1000, 1), compiled),
    ),
    deed("out", "/app/out/bot", at(22), { deed: "write", parent_id: "make" }),
    {
      type: "action",
      name: "gap",
      ...at(25, 5),
      problem: "The tracer was not running.",
      ...BY_TRACER,
    },
    {
      type: "action",
      name: "unread",
      ...at(31),
      problem: "Its TLS could not be read.",
      ...BY_TRACER,
    },
    { ...call, ...at(32, 1), incomplete: true },
  ].map((event) => ({ session_id: "s", ...event }));
}

const tree = (page: Page) => page.getByRole("tree", { name: "Processes" });
const twig = (page: Page, name: string) => tree(page).getByRole("treeitem", { name });
const feed = (page: Page) => page.getByRole("feed");

test("the timeline keeps processes folded, and the tree beside it lists them", async ({
  page,
  wakeline,
}) => {
  await wakeline.record(tracedSession(30));
  await page.goto(wakeline.link("/sessions/s?view=timeline"));
  await expect(tree(page).getByRole("treeitem")).toHaveText([
    /Gap in tracing.*5 s/,
    "TLS not read",
    /python3 bot\.py.*Not ended/,
    "api.test (10.0.0.1:443)",
    /grep -r TODO src.*Exit 1.*4 ms/,
    /make -j8.*\+31.*310 ms/,
  ]);
  await expect(feed(page)).toContainText("31 processes · 1 file written");
  await expect(feed(page)).toContainText("Incomplete");
  await expect(feed(page)).not.toContainText("make -j8");
  await expect(page.getByRole("button", { name: "Next failure" })).toHaveCount(0);
  await expectAccessible(page);
});

test("the tree and the timeline share one selection", async ({ page, wakeline }) => {
  await wakeline.record(tracedSession(30));
  await page.goto(wakeline.link("/sessions/s?view=timeline"));
  await twig(page, "grep").click();
  await expect(feed(page).locator("[aria-current=true]")).toContainText("Exit 1");
  await expect(page.getByRole("link", { name: "Go to that process" })).toBeVisible();
  await expectAccessible(page);

  for (const key of ["ArrowDown", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await expect(twig(page, "part0.c")).toHaveAttribute("aria-selected", "true");
  await feed(page).getByText("cc -c part1.c").click();
  await expect(twig(page, "part1.c")).toHaveAttribute("aria-selected", "true");
});

test("a link into a large build shows its step, and draws only what is in sight", async ({
  page,
  wakeline,
}) => {
  await wakeline.record(tracedSession(3000));
  await page.goto(wakeline.link("/sessions/s?view=timeline&step=2008"));
  await expect(twig(page, "part2000.c")).toBeInViewport();
  expect(await tree(page).getByRole("treeitem").count()).toBeLessThan(80);
});

test("an agent's health shows on its session and among the agents", async ({ page, wakeline }) => {
  await wakeline.record(tracedSession(1));
  await page.goto(wakeline.link("/agents"));
  const row = page.getByRole("table", { name: "Traced agents" }).locator("tbody tr");
  await expect(row).toHaveText(
    /bot.*Unit bot\.service.*Alive12% · 4\.2 s200 MiB · peak 340 MiB350/,
  );
  await expectAccessible(page);

  await row.getByRole("link").click();
  const header = page.locator("header", { has: page.getByRole("heading", { level: 1 }) });
  await expect(header).toContainText(/5 events lost.*Container3f2a9c.*Alive/);
  await wakeline.record([{ type: "session_end", session_id: "s", out_of_memory: true }]);
  await expect(header).toContainText(/Gone.*Crashes1/);
});
