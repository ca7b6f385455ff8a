import type { Page } from "@playwright/test";
import { expect, expectAccessible, run, test } from "./support";
import { TAG } from "./support/markup";
import { openExport, stepPanel } from "./support/recordings";

const ROUNDS = 300;

function rounds(resultAt: (round: number) => string): object[] {
  return Array.from({ length: ROUNDS }, (_, round) => [
    {
      type: "tool_call",
      name: "read",
      arguments: { path: `${round}.md` },
      result: resultAt(round),
    },
    { type: "model_call", model: "gpt-4o", usage: { input_tokens: 0, output_tokens: 0 } },
  ]).flat();
}

function difference(page: Page) {
  return page.getByRole("region", { name: "Difference" });
}

test("two sessions are chosen in the list, and open where they part", async ({
  page,
  wakeline,
}) => {
  const check = (status: string) => ({ type: "check", name: "lint", status });
  const odd = (round: number) => ([200, 250].includes(round) ? `It says ${TAG}` : "It says yes");
  await wakeline.record([
    ...run({ id: "one", steps: [...rounds(() => "It says yes"), check("ok")] }),
    ...run({ id: "two", inputTokens: 800_000, steps: [...rounds(odd), check("error")] }),
  ]);
  const chosen = page.getByRole("option", { selected: true });

  await page.goto(wakeline.link("/sessions"));
  for (const name of ["Compare one", "Compare two"]) await page.getByLabel(name).check();
  await page.getByRole("button", { name: "Compare", exact: true }).click();
  await expect(page.getByText("They part at step 402 of A and step 402 of B.")).toBeVisible();
  await expect(page.getByText("$1.00 → $2.00+$1.00")).toBeVisible();
  await expect(chosen).toBeInViewport();
  await expect(difference(page).locator("mark")).toHaveText(["yes", /^<img id="planted"/]);
  expect(await page.getByRole("option").count()).toBeLessThan(60);
  await expectAccessible(page);

  await page.keyboard.press("n");
  await expect(page).toHaveURL(/step=/);
  await page.reload();
  await expect(chosen).toContainText("250.md");
  await page.keyboard.press("f");
  await expect(chosen).toContainText("200.md");
  await page.getByLabel("Only differences").check();
  await expect(page.getByRole("option")).toHaveCount(2);

  await difference(page).getByRole("link", { name: "Step 402 of B" }).click();
  await expect(stepPanel(page)).toContainText("planted");
  await page.goBack();
  await page.getByRole("tab", { name: "Tools, files and checks" }).click();
  await expect(page.getByRole("row", { name: "lint" })).toHaveText("lintPassedFailed");
  await expect(page.getByRole("region", { name: "Files" })).toContainText("no checkpoints");
  await expectAccessible(page);
});

test("a replay leads to its origin, and does not pass for a saving", async ({ page, wakeline }) => {
  const [start, call, end] = run({ id: "again" });
  const replay = [{ ...start, replay_of: "first" }, { ...call, replayed: true }, { ...end }];
  await wakeline.record([...run({ id: "first" }), ...run({ id: "other", model: "o3" }), ...replay]);

  await page.goto(wakeline.link("/sessions/again"));
  await expect(page.getByRole("link", { name: "Replay of first" })).toBeVisible();
  await expect(page.getByRole("treeitem", { name: "gpt-4o" })).toContainText("Replayed");
  await page.getByRole("link", { name: "Compare with its origin" }).click();
  await expect(
    page.getByText("No difference in 1 model and tool step, apart from dates"),
  ).toBeVisible();
  await expect(page.getByText("$1.00 → $0.00Replayed")).toBeVisible();

  await page.getByRole("link", { name: "Choose another B" }).click();
  await page.getByRole("link", { name: /^other/ }).click();
  await expect(difference(page).locator("mark")).toHaveText(["gpt-4o", "o3"]);

  await openExport(page, wakeline, "again");
  await expect(page.getByText("Replay of first")).toBeVisible();
  await expect(page.getByRole("link", { name: /Compare|Replay of/ })).toHaveCount(0);
});
