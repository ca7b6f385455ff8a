import { expect, test } from "vitest";
import { notedFiles } from "./steps";

const noted = (name: string, files: unknown) =>
  notedFiles({ kind: "state_change", name, attributes: { files, total: 1 } });

test("only a step with Wakeline's own name and attributes lists files", () => {
  const files = [{ path: "a", change: "added" }];
  expect(noted("rollback", files)).toEqual({ files, total: 1 });
  expect(noted("constructor", files)).toBeUndefined();
  for (const odd of ["a", [null], [{ path: 1, change: "added" }], [{ path: "a", change: "x" }]]) {
    expect(noted("files", odd)).toBeUndefined();
  }
});
