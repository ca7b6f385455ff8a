import {
  expect,
  expectAccessible,
  failedTool,
  listedSessions,
  run,
  test,
  type Wakeline,
} from "./support";

async function recordIn(wakeline: Wakeline, project: string, id: string) {
  const events = run({ id, title: id, steps: [1, 2, 3].map(() => failedTool("no linker")) });
  const lines = events.map((event) => JSON.stringify(event)).join("\n");
  await wakeline.run(["event", "--project", project], lines);
}

async function tokenFor(wakeline: Wakeline, name: string, role: string): Promise<string> {
  const words = ["access", "create", name, "--role", role, "--project", "shop"];
  return (await wakeline.run(words)).trim();
}

test("the owner turns from one project to another, and links stay there", async ({
  page,
  wakeline,
}) => {
  await recordIn(wakeline, "default", "mine");
  await recordIn(wakeline, "shop", "checkout");
  await page.goto(wakeline.link("/sessions"));
  await expect(listedSessions(page)).toHaveText(["mine"]);
  await page.getByLabel("Project").selectOption("shop");
  await page.waitForURL(/project=shop/);
  await page.getByRole("link", { name: "Sessions", exact: true }).first().click();
  await page.reload();
  await expect(listedSessions(page)).toHaveText(["checkout"]);
  await expectAccessible(page);
});

test("a reader is offered no change, and is signed out by a revocation", async ({
  page,
  wakeline,
  allowedErrors,
}) => {
  allowedErrors.push(/401/);
  await recordIn(wakeline, "shop", "checkout");
  const [admin, reader] = [
    await tokenFor(wakeline, "ann", "admin"),
    await tokenFor(wakeline, "bo", "read"),
  ];
  for (const [token, buttons] of [
    [admin, 1],
    [reader, 0],
  ] as const) {
    await page.goto(`${wakeline.origin}/sessions/checkout?token=${token}`);
    await expect(page.getByRole("heading", { name: "checkout" })).toBeVisible();
    await expect(page.getByRole("button", { name: /^Pin/ })).toHaveCount(buttons);
    await page
      .getByRole("link", { name: /^Interruptions/ })
      .first()
      .click();
    await expect(page.getByText("no linker").first()).toBeVisible();
    await expect(page.getByRole("button", { name: "False alarm" })).toHaveCount(buttons);
  }
  await page.getByRole("link", { name: "Audit" }).click();
  await expect(page.locator("tbody tr").first()).toHaveText(/Made a token.*bo, with the role read/);
  await expect(page.getByRole("button", { name: "Sign out bo" })).toBeVisible();
  await wakeline.run(["access", "revoke", "bo"]);
  await expect(page.getByRole("heading", { name: "Sign in to Wakeline" })).toBeVisible();
});

test("a token that only sends is told so", async ({ page, wakeline, allowedErrors }) => {
  allowedErrors.push(/403/);
  await page.goto(`${wakeline.origin}/?token=${await tokenFor(wakeline, "ci", "ingest")}`);
  await expect(page.getByText("has the role `ingest`")).toBeVisible();
});
