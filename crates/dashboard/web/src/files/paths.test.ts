import { expect, test } from "vitest";
import { crumbsOf } from "./paths";

test("each folder of a path has a path of its own", () => {
  expect(crumbsOf('src/a "b"')).toEqual([
    { name: "src", path: "src" },
    { name: 'a "b"', path: 'src/a "b"' },
  ]);
});

test("the folders of a quoted path stay in quotes", () => {
  expect(crumbsOf(String.raw`"a\nb/\377"`)).toEqual([
    { name: String.raw`a\nb`, path: String.raw`"a\nb"` },
    { name: String.raw`\377`, path: String.raw`"a\nb/\377"` },
  ]);
});
