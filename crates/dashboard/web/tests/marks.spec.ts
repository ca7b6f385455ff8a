import { expect, expectAccessible, listedSessions, run, test } from "./support";
import { TAG } from "./support/markup";
import { openExport } from "./support/recordings";

test("a session is tagged, annotated and pinned, and an export only shows that", async ({
  page,
  wakeline,
}) => {
  await wakeline.record([...run({ id: "kept", tags: { draft: "" } }), ...run({ id: "other" })]);
  const dialog = page.getByRole("dialog");
  const add = async (name: string, typed: string) => {
    await dialog.getByRole("textbox", { name }).fill(typed);
    await page.keyboard.press("Enter");
  };

  await page.goto(wakeline.link("/sessions/kept"));
  await page.getByRole("button", { name: "Pin" }).click();
  await expect(page.getByRole("button", { name: "Pin", pressed: true })).toBeVisible();
  await page.getByRole("button", { name: "Tags and notes" }).click();
  await dialog.getByRole("button", { name: "Remove the tag draft" }).click();
  await expect(dialog.getByText("draft")).toBeHidden();
  for (const [name, typed] of [
    ["Add tag", "ticket=A=7"],
    ["Add note", "A mistake"],
    ["Add note", TAG],
  ] as const) {
    await add(name, typed);
    await expect(dialog.getByRole("listitem").last()).toContainText(typed);
  }
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Remove this note" }).first().click();
  await expect(dialog.getByText("A mistake")).toBeHidden();

  await page.goto(wakeline.link("/sessions"));
  await page.getByRole("button", { name: "Pinned" }).click();
  await expect(listedSessions(page)).toHaveText(["kept"]);
  await expect(page.getByRole("img", { name: "Pinned" })).toBeVisible();

  await openExport(page, wakeline, "kept");
  for (const shown of ["Pinned", "ticket=A=7", TAG])
    await expect(page.getByText(shown)).toBeVisible();
  await expect(page.getByRole("button", { name: /Pin|Tags and notes|Remove/ })).toHaveCount(0);
});
