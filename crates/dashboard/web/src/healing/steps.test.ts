import { expect, test } from "vitest";
import { rowsOf } from "../session/outline/rows";
import { drawn, failed, model, outlineOf, times, tool } from "../session/outline/samples";
import { effectOf, type Judged, tally } from "./steps";

const heal = (name: string, facts?: Partial<Judged>): Judged => ({
  kind: "heal",
  name,
  status: "ok",
  ...facts,
});

test.each([
  [heal("replan", { helped: true }), "helped"],
  [heal("replan", { helped: false }), "didNotHelp"],
  [heal("replan"), "unknown"],
  [heal("stop", { dry_run: true }), "dryRun"],
  [heal("stop"), undefined],
  [heal("rollback", { status: "error", helped: false }), undefined],
  [heal("retry", { kind: "tool" }), undefined],
])("the effect of %o is %s", (step, effect) => {
  expect(effectOf(step)).toBe(effect);
});

test("a tally counts each known action, with the effect of its last", () => {
  const steps = [heal("retry", { helped: false }), heal("pause"), heal("constructor")];
  expect(tally([...steps, heal("retry", { helped: true })])).toEqual([
    { action: "retry", count: 2, effect: "helped" },
    { action: "pause", count: 1, effect: undefined },
  ]);
});

test("a loop folds across actions and checks, and the one that ends it keeps its row", () => {
  const twice = times(2, model("m", tool("fetch")));
  const check = failed({ kind: "check", name: "tests" });
  const outline = outlineOf(...twice, heal("replan"), check, ...twice, heal("stop"));
  const rows = rowsOf(outline, { shows: () => true, closes: () => true }, new Map());
  expect(drawn(rows).slice(1)).toEqual([" 4× m", " stop"]);
  expect(rows[1]?.exemplar?.step.name).toBe("fetch");
});
