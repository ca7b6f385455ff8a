import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./support";
import { expectInert, MARKUP } from "./support/markup";
import { Project } from "./support/project";
import { exported, recordTrip, stepPanel } from "./support/recordings";

const changes = (page: Page) => page.getByRole("navigation", { name: "Changed" }).getByRole("link");
const diff = (page: Page) => page.getByRole("region", { name: "Diff" });
const workspace = (page: Page) => page.getByRole("region", { name: "Workspace" });
const rows = (page: Page) => page.getByRole("tabpanel").first();

test("a tool and its model call show what changed, and the file is in the address", async ({
  page,
  wakeline,
}) => {
  const project = new Project(wakeline, {
    "a.txt": "one\ntwo\n",
    "old.txt": "old\n",
    "run.sh": "true\n",
  });
  await project.record(
    String.raw`printf 'one\n2\n' > a.txt; rm old.txt; chmod 700 run.sh; printf '\0\1' > b.bin; ln -s a.txt link; truncate -s 51M huge`,
  );
  await project.open(page, "step=2&tab=files");

  await expect(changes(page)).toHaveText([
    "Modifieda.txt",
    "Addedb.bin",
    "AddedhugeNot kept",
    "AddedlinkLink",
    "Deletedold.txt",
    /^Modifiedrun.sh\d+ → \d*700$/,
  ]);
  await expect(diff(page).locator("[data-kind]")).toHaveText(["11 one", "2−two", "2+2"]);
  await expectAccessible(page);
  for (const [name, words] of [
    ["b.bin", "A binary file"],
    ["huge", "Too large or unreadable"],
    ["run.sh", "The content is the same"],
    ["old.txt", "1−old"],
  ] as const) {
    await changes(page).filter({ hasText: name }).click();
    await expect(diff(page)).toContainText(words);
  }

  await expect(page).toHaveURL(/file=old.txt/);
  await project.open(page, "step=1&tab=files&file=old.txt");
  await expect(diff(page).getByRole("deletion")).toHaveText("old");
});

test("changes are steps in every view, and say when they are not the agent's", async ({
  page,
  wakeline,
}) => {
  const project = new Project(wakeline, { "notes.md": "mine\n" });
  await project.record("echo 1 > a.txt", {
    commands: ["echo 2 > b.txt", "echo 3 > c.txt"],
    byHand: { "notes.md": "mine, edited\n" },
  });

  for (const view of ["timeline", "conversation", "waterfall"]) {
    await project.open(page, `view=${view}`);
    await expect(rows(page)).toContainText("Files changed A a.txt");
    await expect(rows(page)).not.toContainText("Task 2");
    await expectAccessible(page);
  }
  await rows(page).getByText("notes.md").click();
  await expect(stepPanel(page).getByRole("tab", { selected: true })).toHaveText("Files");
  await expect(changes(page)).toHaveText(["Modifiednotes.mdSomeone else"]);
  await rows(page).getByText("echo 2").click();
  await stepPanel(page).getByRole("tab", { name: "Files" }).click();
  await expect(stepPanel(page)).toContainText(/Steps \d+, \d+ ran together/);
});

test("a loop that changes files still folds", async ({ page, wakeline }) => {
  const project = new Project(wakeline, { log: "" });
  await project.record(...Array(4).fill("echo again >> log"));
  await project.open(page);

  await expect(rows(page)).toContainText("×4");
  await expect(rows(page)).not.toContainText("Files changed");
});

test("the workspace can be browsed as it was after each step", async ({
  page,
  wakeline,
  allowedErrors,
}) => {
  allowedErrors.push(/404/);
  const project = new Project(wakeline, {
    "src/a.txt": "first\n",
    ".gitignore": ".env\n",
    ".env": "KEY",
  });
  await project.record("echo second > src/a.txt", "echo third > src/a.txt", "rm src/a.txt");
  await project.open(page, "step=2&tab=files");

  await page.getByRole("radio", { name: "Workspace" }).click();
  await expect(workspace(page).getByRole("link", { name: ".env" })).toContainText("Ignored");
  await expectAccessible(page);
  await workspace(page).getByRole("link", { name: "src" }).click();
  await workspace(page).getByRole("link", { name: "a.txt" }).click();
  await expect(workspace(page)).toContainText("second");
  await rows(page).getByText("echo third").click();
  await expect(workspace(page)).toContainText("third");
  await expectAccessible(page);
  await rows(page).getByText("rm src").click();
  await expect(workspace(page)).toContainText("did not exist");
  await workspace(page).getByRole("link", { name: "src" }).click();
  await expect(workspace(page)).toContainText("The folder is empty");
});

test("a huge diff comes a portion at a time", async ({ page, wakeline }) => {
  const project = new Project(wakeline, { "a.txt": "" });
  await project.record("seq 300000 > a.txt; seq -s, 20000 > wide.txt");
  await project.open(page, "step=3");

  await expect(diff(page)).toContainText("Only the start of this diff");
  await expect(diff(page).getByRole("insertion")).toHaveCount(499);
  await diff(page).getByRole("button", { name: "more" }).click();
  await expect(diff(page).getByRole("insertion")).toHaveCount(999);
  await changes(page).last().click();
  await expect(diff(page).getByRole("insertion")).toHaveText(/^1,2,.{900,1000}Show all/);
});

test("names and content stay text, whatever they hold", async ({ page, wakeline }) => {
  const names = [
    '<img id="planted" onerror="window.planted=1">',
    "a&step=1#%2e +?",
    "new\nline",
    "x\u202Etxt.exe",
  ];
  const project = new Project(
    wakeline,
    Object.fromEntries(names.map((it) => [`in/${it}/${it}`, MARKUP])),
  );
  await project.record(String.raw`mv in out; cp out/new*/* "out/$(printf '\377')"`);
  await project.open(page, "step=3");

  await expect(changes(page)).toHaveCount(2 * names.length + 1);
  await expect(stepPanel(page)).not.toContainText("\u202E");
  for (const added of await changes(page)
    .filter({ hasText: /^Added/ })
    .all()) {
    await added.click();
    await expect(diff(page)).toContainText('<script id="planted">');
    await expectInert(page);
    await diff(page).getByRole("link", { name: "Open" }).click();
    await expect(workspace(page)).toContainText('<script id="planted">');
    await expectInert(page);
    await workspace(page).getByRole("navigation").getByRole("link").nth(-2).click();
    await expect(workspace(page).getByRole("link", { name: /^File/ })).toBeVisible();
    await page.getByRole("radio", { name: "Changed" }).click();
  }
  await page.getByRole("button", { name: "Roll back all" }).click();
  await expect(page.getByRole("dialog")).toContainText('<img id="planted"');
  await expect(page.getByRole("dialog")).not.toContainText("\u202E");
  await expectInert(page);
});

test("a session without checkpoints offers neither files nor a rollback", async ({
  page,
  wakeline,
}) => {
  await recordTrip(wakeline);
  await page.goto(wakeline.link("/sessions/trip?step=2"));

  await expect(stepPanel(page).getByRole("tab")).toHaveText(["Content", "Details"]);
  await expect(page.getByRole("button", { name: "Roll back" })).toHaveCount(0);
});

test("an exported file has the paths, and no content or rollback", async ({ page, wakeline }) => {
  const project = new Project(wakeline, { "a.txt": "Private matter\n" });
  await project.record("cp a.txt b.txt");
  const { html, url } = await exported(wakeline, project.session);
  await page.goto(`${url}#/sessions/${project.session}?step=3`);

  expect(html).not.toContain("Private matter");
  await expect(stepPanel(page).getByRole("tabpanel")).toContainText("Addedb.txt");
  await expect(page.getByRole("button", { name: "Roll back" })).toHaveCount(0);
  await expectAccessible(page);
  await rows(page).getByText("cp a.txt").click();
  await expect(stepPanel(page).getByRole("tab")).toHaveText(["Content", "Details"]);
});
