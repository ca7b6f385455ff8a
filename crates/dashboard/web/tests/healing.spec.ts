import type { Page } from "@playwright/test";
import { expect, expectAccessible, test, type Wakeline } from "./support";
import { expectInert, TAG } from "./support/markup";
import { Project } from "./support/project";
import { openExport, stepPanel } from "./support/recordings";

const rows = (page: Page, kind: string) => page.locator(`[data-kind=${kind}]`);

/** An agent that asks the same five times, and then does something else. */
async function recordLoop(wakeline: Wakeline, ...flags: string[]) {
  const project = new Project(wakeline, { "page.html": TAG });
  project.flags = flags;
  await project.record(...Array(5).fill("cat page.html"), "echo fixed > page.html");
  return project;
}

test("a folded loop names its healing, and each view shows the action", async ({
  page,
  wakeline,
}) => {
  const project = await recordLoop(wakeline, "--heal");
  for (const view of ["waterfall", "timeline", "conversation"]) {
    await project.open(page, `view=${view}`);
    await expect(rows(page, "fold")).toContainText(/×5.*Replan · Helped/);
    await rows(page, "fold").click();
    await expect(rows(page, "heal")).toContainText(/Replan.*shell.*Helped/);
    await rows(page, "heal").click();
    await expect(stepPanel(page).getByRole("heading", { level: 3 })).toHaveText([
      "Trigger",
      "Outcome",
      "Note to the agent",
    ]);
    await expect(stepPanel(page)).toContainText("[Wakeline]");
    await expectInert(page);
  }
  await expectAccessible(page);
});

test("a dry run says so, in an exported page too, which has no controls", async ({
  page,
  wakeline,
}) => {
  const project = await recordLoop(wakeline, "--heal=dry-run");
  await openExport(page, wakeline, project.session);
  await expect(rows(page, "fold")).toContainText("Replan · Dry run");
  await rows(page, "fold").click();
  await rows(page, "heal").click();
  await expect(stepPanel(page)).toContainText("Note that the agent would have got");
  await expect(page.getByRole("region", { name: "Steering" })).toHaveCount(0);
});

test.describe("in Chinese", () => {
  test.use({ locale: "zh-CN" });

  test("a check shows its verdict, whether it is hard, and its output", async ({
    page,
    wakeline,
  }) => {
    const project = await recordLoop(
      wakeline,
      "--heal",
      "--check",
      "cat page.html; grep -q fixed page.html",
    );
    await project.open(page, "view=timeline");
    await expect(rows(page, "check")).toHaveText([/失败/, /通过/]);
    await expect(rows(page, "fold")).toContainText("重新规划");
    await rows(page, "check").first().click();
    const panel = page.getByRole("complementary");
    for (const shown of ["硬性", "开始时", TAG]) await expect(panel).toContainText(shown);
    await expectInert(page);
    await expectAccessible(page);
  });
});
