import { describe, expect, test } from "vitest";
import type { Interruption } from "../types";
import { evidenceOf } from "./evidence";
import { failuresOf, findStep, nextOf, previousOf, previousState } from "./jumps";
import { ancestors, type StepNode } from "./nodes";
import type { Outline } from "./outline";
import { type Lens, rowFor, rowsOf, toggled } from "./rows";
import {
  agent,
  change,
  drawn,
  failed,
  model,
  outlineOf,
  outlineOfAll,
  times,
  tool,
} from "./samples";

const ALL: Lens = { shows: () => true, closes: () => true };
const rows = (outline: Outline) => drawn(rowsOf(outline, ALL, new Map()));
const step = (outline: Outline, number: number) => outline.steps[number - 1] as StepNode;

describe("the tree", () => {
  test("groups steps by task, with side calls last", () => {
    const outline = outlineOf(
      { ...model("title"), thread: "side" },
      { ...model("m", tool("delegate", agent("helper", model("n")))), task: 0 },
      { ...model("m"), task: 1 },
    );
    expect(rows(outline)).toEqual([
      ...["First", " m", "  delegate", "   helper", "    n"],
      ...["Second", " m", "Side", " title"],
    ]);
  });

  test("lets an untitled task go on with a turn that had not ended", () => {
    const calls = [model("m", tool("t")), model("n"), model("o")];
    const outline = outlineOf(...calls.map((call, index) => ({ ...call, task: 10 + index })));
    expect(rows(outline)).toEqual(["Task", " m", "  t", " n", "Task", " o"]);
  });

  test("keeps changed files and a rollback with the task before them", () => {
    const outline = outlineOf(
      ...[{ ...model("m"), task: 0 }, change("files")],
      ...[{ ...model("n"), task: 1 }, change("rollback")],
    );
    expect(rows(outline)).toEqual(["First", " m", " files", "Second", " n", " rollback"]);
  });

  test("sums what is known, and leaves the rest unknown", () => {
    const outline = outlineOf(agent("a", { ...model("m", failed(tool("t"))), output_tokens: 7 }));
    const sums = { start: 0, end: 3000, steps: 3, failures: 1, tokens: 7, cost: null };
    expect(outline.sections[0]?.sums).toEqual(sums);
  });

  test("takes a parent that has not been loaded for none", () => {
    expect(rows(outlineOf({ ...tool("t"), parent_id: "s300" }))).toEqual(["Task", " t"]);
  });

  test("may be 100,000 steps deep", () => {
    const chain = Array.from({ length: 100_000 }, (_, index) => ({
      ...agent("a"),
      parent_id: index === 0 ? null : `s${index}`,
    }));
    expect(rowsOf(outlineOfAll(chain), ALL, new Map()).at(-1)?.depth).toBe(100_000);
  });
});

describe("repeats", () => {
  test("fold when whole subtrees are alike", () => {
    const outline = outlineOf(...times(1000, model("m", tool("curl"))), model("m", tool("ls")));
    expect(rows(outline)).toEqual(["Task", " 1000× m", " m", "  ls"]);
  });

  test("fold as cycles, and leave half a round outside", () => {
    const outline = outlineOf(...times(4, model("m"), tool("t")), model("m"));
    expect(rows(outline)).toEqual(["Task", " 4× m t", " m"]);
  });

  test("fold by the round that covers the most", () => {
    const round = [...times(3, tool("a")), tool("b")];
    expect(rows(outlineOf(...times(3, ...round)))).toEqual(["Task", " 3× a a a b"]);
  });

  test("need three rounds, a likeness, and a tool or a failure", () => {
    expect(rows(outlineOf(...times(2, tool("t"))))).toHaveLength(3);
    expect(rows(outlineOf(...times(5, { ...tool("t"), likeness: undefined })))).toHaveLength(6);
    expect(rows(outlineOf(...times(5, model("m"))))).toHaveLength(6);
    expect(rows(outlineOf(...times(5, failed(model("m")))))).toEqual(["Task", " 5× m"]);
  });

  test("fold across changed files, but not across a rollback", () => {
    const files = (likeness: string) => ({ ...change("files"), likeness });
    const [plain, writing] = [model("m", tool("t")), model("m", tool("t", files("a")))];
    const outline = outlineOf(files("b"), writing, files("c"), plain, plain, files("d"));
    expect(rows(outline)).toEqual(["Task", " files", " 3× m files", " files"]);
    expect(outline.sections[0]?.children[1]?.sums.steps).toBe(8);
    const broken = outlineOf(plain, plain, change("rollback"), plain);
    expect(rows(broken)).toHaveLength(8);
  });

  test("are stood for by their failure", () => {
    const outline = outlineOf(...times(3, model("m", tool("fine"), failed(tool("broken")))));
    expect(outline.sections[0]?.children[0]?.exemplar?.step.name).toBe("broken");
  });

  test("hide a step until all above it is opened, and stay open as they grow", () => {
    const loop = (rounds: number) => outlineOf(...times(rounds, model("m", tool("t"))));
    const outline = loop(3);
    expect(rowFor(step(outline, 4), rowsOf(outline, ALL, new Map()))).toBe(1);
    const toggles = toggled(new Map(), ancestors(step(outline, 4)), true);
    expect(rowFor(step(outline, 4), rowsOf(outline, ALL, toggles))).toBe(5);
    expect(rowsOf(loop(4), ALL, toggles)).toHaveLength(10);
  });
});

describe("jumps", () => {
  test("find a step by id before number", () => {
    const outline = outlineOf({ ...model("m"), id: "2" }, model("n"), model("o"));
    expect(["2", "3", "4", "0"].map((name) => findStep(outline, name)?.step.name)).toEqual([
      "m",
      "o",
      undefined,
      undefined,
    ]);
  });

  test("stop once for a loop of failures and at each interruption, and wrap", () => {
    const loop = times(50, model("m", failed(tool("t"))));
    const outline = outlineOf(...loop, model("refusal"), failed(tool("u")));
    const refusal = { step_id: "s101", steps: ["s100", "s101"] } as Interruption;
    const dismissed = {
      ...refusal,
      step_id: "s1",
      resolution: { as: "false_alarm" },
    } as Interruption;
    const stops = failuresOf(outline, evidenceOf(outline, [refusal, dismissed]));
    expect(stops.map((stop) => stop.number)).toEqual([2, 101, 102]);
    expect(nextOf(stops, step(outline, 2))?.number).toBe(101);
    expect(nextOf(stops, step(outline, 102))?.number).toBe(2);
    expect(previousOf(stops, step(outline, 101))?.number).toBe(2);
    expect(previousOf(stops)?.number).toBe(102);
  });

  test("go back to a change of state, or else to the same agent's last call", () => {
    const plain = outlineOf(model("m", tool("delegate", agent("a", model("n"))), tool("t")));
    expect(previousState(plain, step(plain, 5))?.step.name).toBe("m");
    expect(previousState(plain, step(plain, 4))?.step.name).toBe("m");
    expect(previousState(plain, step(plain, 1))).toBeUndefined();
    const stateful = outlineOf({ kind: "state_change", name: "plan" }, model("m", tool("t")));
    expect(previousState(stateful, step(stateful, 3))?.step.name).toBe("plan");
  });
});
