import { expect, test } from "vitest";
import { failed, model, outlineOf, type Sketch, times, tool } from "../session/outline/samples";
import { buildTree, rowsOf } from "./tree";

const ENDED = { exit_code: 0, signal: null, out_of_memory: false, cpu_ms: null };

function program(id: string, parent_id: string | null, more?: Partial<Sketch>): Sketch {
  const process = { deed: "exec", parent_id, ...ENDED } as const;
  return { id, name: id, kind: "process", likeness: undefined, process, ...more };
}

test("processes neither fail a task, nor lengthen it, nor keep a loop from folding", () => {
  const server = failed(program("server", "agent", { duration_ms: 3_600_000 }));
  const rounds = [model("m", tool("t", server)), ...times(2, model("m", tool("t")))];
  const [task, traced] = outlineOf(program("agent", null), ...rounds).sections;
  expect(task?.sums).toMatchObject({ failures: 0, start: 1000, end: 8000 });
  expect(task?.children).toMatchObject([{ of: "repeats", count: 3 }]);
  expect(traced?.children).toMatchObject([{ key: "agent" }]);
});

test("a lost parent leaves a root, and a circle of parents is left out", () => {
  const parents = { agent: null, child: "agent", orphan: "lost", hen: "egg", egg: "hen" };
  const { steps } = outlineOf(...Object.entries(parents).map(([id, it]) => program(id, it)));
  const rows = rowsOf(buildTree(steps), new Map());
  expect(rows.map(({ key, depth }) => `${depth} ${key}`)).toEqual([
    "0 agent",
    "1 child",
    "0 orphan",
  ]);
});
