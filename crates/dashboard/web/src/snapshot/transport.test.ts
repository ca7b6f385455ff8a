import { expect, it } from "vitest";
import { snapshotTransport } from "./transport";
import { unpack } from "./unpack";

const transport = snapshotTransport({
  version: "1.0.0",
  exported_at: "2026-01-01T00:00:00Z",
  session: "a/b",
  structure: { steps: ["list", { id: "s1" }] },
  steps: { s1: { excerpt: { id: "s1", result: { text: [0] } }, step: { result: [0] } } },
  media: { "0a": "R0lG" },
  pool: ["😀😀😀"],
});

const ask = async (url: string) => (await transport(url, {})).json();

it("unpacks references and joined lists, and leaves nested lists nested", () => {
  const packed = ["join", [0], ["join", ["list", ["list", 3]], ["list", { a: [1] }]]];
  expect(unpack(packed, [["list", 1, null], "text"])).toEqual([1, null, [3], { a: "text" }]);
});

it("finds a step by its id or its number", async () => {
  expect(await ask("/sessions/a%2Fb?first=300")).toEqual({ steps: [{ id: "s1" }] });
  expect(await ask("/sessions/a%2Fb/steps/s1")).toEqual({ result: "😀😀😀" });
  expect(await ask("/sessions/a%2Fb/steps/1")).toEqual({ result: "😀😀😀" });
});

it("cuts excerpts by characters, and passes over unknown steps", async () => {
  expect(await ask("/sessions/a%2Fb/excerpts?length=2&steps=s1%2Cgone")).toMatchObject({
    excerpts: [{ id: "s1", result: { text: "😀😀", is_cut: true }, prompt: null }],
  });
});

it("serves media as bytes", async () => {
  expect(await (await transport("/media/0a", {})).text()).toBe("GIF");
});

it.each([
  "/facets",
  "/sessions/other",
  "/sessions/a%2Fb/steps/2",
  "/sessions/a%2Fb/steps/constructor",
  "/media/0b",
])("has nothing at %s", async (url) => expect((await transport(url, {})).status).toBe(404));
