import { expect, test } from "vitest";
import { timeLeft } from "./countdown";

const END = "2026-01-01T12:00:00Z";

test.each([
  [120_000, "2:00"],
  [64_200, "1:05"],
  [1, "0:01"],
  [-5000, "0:00"],
])("%i ms before the end, %s is left", (before, shown) => {
  expect(timeLeft(END, Date.parse(END) - before)).toBe(shown);
});
