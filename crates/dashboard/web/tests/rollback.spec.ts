import { execFileSync } from "node:child_process";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./support";
import { Project } from "./support/project";
import { stepPanel } from "./support/recordings";

const START = { "a.txt": "a\n", "b.txt": "b\n" };

const dialog = (page: Page) => page.getByRole("dialog");
const listed = (page: Page, name: string) =>
  dialog(page).getByRole("region", { name }).getByRole("listitem");
const acceptance = (page: Page) => dialog(page).getByRole("checkbox", { name: "I have read" });
const press = (page: Page, name: string) => page.getByRole("button", { name }).last().click();

async function confirm(page: Page, name: string) {
  await acceptance(page).check();
  await dialog(page).getByRole("button", { name, exact: true }).click();
}

test("a rollback to a step restores the files, and undo brings all back", async ({
  page,
  wakeline,
}) => {
  const project = new Project(wakeline, START);
  await project.record("echo first > a.txt", "echo second > a.txt; rm b.txt; echo c > c.txt");
  project.write({ "mine.txt": "mine\n" });
  const before = project.read();
  await project.open(page, "step=2");

  await press(page, "Roll back to here");
  await expect(dialog(page)).toHaveAccessibleName("Roll back to just after step 2?");
  await expect(listed(page, "Will be written")).toHaveText(["a.txt", "b.txt"]);
  await expect(listed(page, "Will be deleted")).toHaveText(["c.txt"]);
  await expect(listed(page, "Spared")).toHaveText(["mine.txt"]);
  await expectAccessible(page);
  expect(project.read()).toEqual(before);
  await confirm(page, "Write 2 files and delete 1");
  await expect(dialog(page)).toHaveAccessibleName("Rolled back");
  expect(project.read()).toEqual({ ...START, "a.txt": "first\n", "mine.txt": "mine\n" });
  await expectAccessible(page);

  await dialog(page).getByRole("button", { name: "Undo rollback" }).click();
  await expect(listed(page, "Will be deleted")).toHaveText(["b.txt"]);
  await confirm(page, "Write 2 files and delete 1");
  await expect(dialog(page)).toHaveAccessibleName("The rollback is undone");
  expect(project.read()).toEqual(before);

  await press(page, "Close");
  await page.getByRole("tabpanel").first().getByText("Rollback", { exact: true }).first().click();
  await expect(stepPanel(page).getByRole("link", { name: "Deleted c.txt" })).toBeVisible();
});

test("no single key or click confirms, and a tick does not outlast the dialog", async ({
  page,
  wakeline,
}) => {
  const project = new Project(wakeline, START);
  await project.record("rm a.txt");
  await project.open(page);
  const apply = dialog(page).getByRole("button", { name: "Write 1 file" });

  await press(page, "Roll back all");
  await expect(apply).toBeDisabled();
  await page.keyboard.press("Enter");
  await expect(dialog(page)).toHaveCount(0);
  await press(page, "Roll back all");
  await acceptance(page).check();
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Escape");
  await press(page, "Roll back all");
  await expect(apply).toBeDisabled();
  expect(project.read()).toEqual({ "b.txt": "b\n" });
});

test("a conflict stops it, unless the file is left as it is", async ({ page, wakeline }) => {
  const project = new Project(wakeline, START);
  await project.record("echo agent | tee a.txt > b.txt");
  project.write({ "a.txt": "mine\n" });
  await project.open(page);

  await press(page, "Roll back all");
  await expect(listed(page, "Conflicts")).toHaveText([/^a\.txt./]);
  await expect(dialog(page)).toContainText("Nothing is rolled back until");
  await expect(acceptance(page)).toHaveCount(0);
  await expectAccessible(page);
  await dialog(page).getByRole("checkbox", { name: "Leave these as they are" }).check();
  await confirm(page, "Write 1 file");

  await expect(dialog(page)).toHaveAccessibleName("Rolled back");
  expect(project.read()).toEqual({ ...START, "a.txt": "mine\n" });
});

test("a switched branch stops it, unless that is allowed", async ({ page, wakeline }) => {
  const project = new Project(wakeline, START);
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: project.folder, env: { PATH: process.env.PATH } });
  git("init", "--quiet", "--initial-branch", "main");
  await project.record("rm a.txt");
  git("switch", "--quiet", "--create", "other");
  await project.open(page);

  await press(page, "Roll back all");
  await expect(dialog(page)).toContainText("main → other");
  await expect(acceptance(page)).toHaveCount(0);
  await dialog(page).getByRole("checkbox", { name: "on this branch" }).check();
  await confirm(page, "Write 1 file");

  await expect(dialog(page)).toHaveAccessibleName("Rolled back");
  expect(project.read()).toEqual(START);
});

test("if the folder changes after the preview, the new one has to be accepted", async ({
  page,
  wakeline,
  allowedErrors,
}) => {
  allowedErrors.push(/409/);
  const project = new Project(wakeline, START);
  await project.record("echo agent | tee a.txt > b.txt");
  project.write({ "a.txt": "mine\n" });
  await project.open(page);
  await press(page, "Roll back all");
  await dialog(page).getByRole("checkbox", { name: "Leave these as they are" }).check();
  await expect(acceptance(page)).toBeEnabled();

  project.write({ "a.txt": "agent\n" });
  await confirm(page, "Write 1 file");

  await expect(dialog(page).getByRole("alert")).toContainText("nothing was touched");
  await expect(dialog(page).getByRole("alert")).toBeFocused();
  await expect(dialog(page).getByRole("button", { name: "Write 2 files" })).toBeDisabled();
  expect(project.read()).toEqual({ "a.txt": "agent\n", "b.txt": "agent\n" });
});
