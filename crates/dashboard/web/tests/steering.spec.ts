import type { Page } from "@playwright/test";
import { expect, expectAccessible, test, type Wakeline } from "./support";
import { expectInert, TAG } from "./support/markup";
import { Project } from "./support/project";
import { stepPanel } from "./support/recordings";

const RULES = `[heal.approve]
timeout = "50s"
rules = [{ name = "deleting", command = '^rm ' }]`;
/** A tool that goes on until the test lets it end, or for half a minute. */
const WAIT = "for _ in $(seq 300); do test -e ../go && break; sleep 0.1; done";

const steering = (page: Page) => page.getByRole("region", { name: "Steering" });
const approval = (page: Page) => page.getByRole("region", { name: "Waiting for approval" });
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

/** `ended` gives the run's exit code. */
async function begin(wakeline: Wakeline, ...commands: string[]) {
  wakeline.configure(RULES);
  const project = new Project(wakeline, { "a.txt": "a", "b.txt": "b" });
  project.flags = ["--heal"];
  const ended = project.record(...commands).then(
    () => 0,
    (failure) => failure.code,
  );
  await expect(() => project.findSession()).toPass();
  return { project, ended };
}

test("a waiting call is seen from any page, and runs only if it is approved", async ({
  page,
  wakeline,
}) => {
  const hostile = `rm a.txt\n# ${TAG} \u202e\x1b[8m ${"long ".repeat(100)}the end`;
  const { project, ended } = await begin(wakeline, hostile, "rm b.txt");
  await page.goto(wakeline.link("/tools"));
  await expect(page.getByText("Waiting for your approval: 1 call")).toBeVisible();
  await expectInert(page);
  await expectAccessible(page);
  await page.getByRole("link", { name: /rm a\.txt/ }).click();

  for (const shown of ["deleting", TAG, "U+202E", "ESC[8m", "the end"]) {
    await expect(approval(page)).toContainText(shown);
  }
  await expect(page.getByRole("timer")).toHaveText(/Denied in 0:\d\d/);
  await expect(page.getByText("Waiting for your approval")).toBeHidden();
  await expectInert(page);
  await expectAccessible(page);

  await press(page, "Deny");
  await page.getByLabel("Reason").fill("It is still needed");
  await press(page, "Deny the call");
  await expect(approval(page)).toContainText("rm b.txt");
  await press(page, "Approve");

  expect(await ended).toBe(0);
  expect(project.read()).toEqual({ "a.txt": "a" });
  expect(await wakeline.run(["search", "still needed"])).toContain("still needed");
  await expect(steering(page)).toBeHidden();
});

test("a session is paused, given a note, and continued", async ({ page, wakeline }) => {
  const { project, ended } = await begin(wakeline, WAIT);
  await project.open(page);
  await press(page, "Pause");
  await expect(steering(page).getByRole("status")).toHaveText("Paused A person paused it");
  project.write({ "../go": "" });

  await press(page, "Send a note");
  await expect(page.getByRole("button", { name: "Send", exact: true })).toBeDisabled();
  await page.getByRole("textbox", { name: "Note" }).fill(TAG);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await press(page, "Continue");
  expect(await ended).toBe(0);

  const actions = page.locator("[data-kind=heal]");
  await expect(actions).toHaveText([/Pause/, /Note/, /Continue/]);
  await actions.nth(1).click();
  await expect(stepPanel(page)).toContainText(`watches this session writes: ${TAG}`);
  await expectInert(page);
});

test("a stop has to be confirmed, and leaves its reason and no controls", async ({
  page,
  wakeline,
}) => {
  const { project, ended } = await begin(wakeline, WAIT, "touch late.txt");
  await project.open(page);
  await press(page, "Stop");
  await press(page, "Cancel");
  expect(await wakeline.run(["steer", "last", "--json"])).toContain("going");

  await press(page, "Stop");
  await page.getByLabel("Reason").fill("Wrong folder");
  await press(page, "Stop the session");
  await expect(page.locator("[data-kind=heal]")).toContainText("A person stopped it: Wrong folder");
  await expect(steering(page).getByRole("button")).toHaveCount(0);
  project.write({ "../go": "" });
  expect(await ended).toBe(123);
  expect(Object.keys(project.read())).not.toContain("late.txt");
});
