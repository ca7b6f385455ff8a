import { expect, test } from "vitest";
import { linesOf } from "./hunks";

const texts = (hunks: string) => linesOf(hunks).map(({ text }) => text);

test("each side counts its own lines, from where each hunk starts", () => {
  const lines = linesOf("@@ -1,2 +1,3 @@\n a\n-b\n+c\n+d\n@@ -40 +41 @@\n-e\n+f\n");
  expect(lines.map(({ kind, before, after }) => [kind, before, after])).toEqual([
    ["hunk", undefined, undefined],
    ["same", 1, 1],
    ["removed", 2, undefined],
    ["added", undefined, 2],
    ["added", undefined, 3],
    ["hunk", undefined, undefined],
    ["removed", 40, undefined],
    ["added", undefined, 41],
  ]);
});

test("a file that is itself a diff is only content", () => {
  const lines = linesOf("@@ -1,2 +1,2 @@\n @@ -7 +9 @@\n--- a\n+++ b\n");
  expect(lines.slice(1)).toEqual([
    { kind: "same", text: "@@ -7 +9 @@", before: 1, after: 1 },
    { kind: "removed", text: "-- a", before: 2 },
    { kind: "added", text: "++ b", after: 2 },
  ]);
});

test("a missing newline is no line", () => {
  const lines = linesOf("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n");
  expect(lines.map(({ kind }) => kind)).toEqual(["hunk", "removed", "noNewline", "added"]);
  expect(lines.at(-1)?.after).toBe(1);
});

test("carriage returns stay only where line endings differ", () => {
  expect(texts("@@ -1 +1 @@\n-a\r\n+b\r\n").slice(1)).toEqual(["a", "b"]);
  expect(texts("@@ -1 +1 @@\n-a\r\n+bc\n\\ No newline\n").slice(1, 3)).toEqual(["a", "bc"]);
  expect(texts("@@ -1 +1 @@\n-a\r\n+a\n").slice(1)).toEqual(["a\r", "a"]);
});
