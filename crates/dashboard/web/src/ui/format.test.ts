import { beforeEach, expect, test } from "vitest";
import { language } from "../app/language";
import {
  formatBytes,
  formatCompact,
  formatCost,
  formatDuration,
  formatPercent,
  formatUsd,
  totalTokens,
  UNKNOWN,
} from "./format";

beforeEach(() => {
  language.value = "en";
});

test("a size takes the largest unit that it fills", () => {
  const sizes = [0, 1023, 1536, 50 * 1024 ** 2].map(formatBytes);
  expect(sizes).toEqual(["0 B", "1,023 B", "1.5 KiB", "50 MiB"]);
});

test("what is not known is never a zero", () => {
  for (const format of [formatCompact, formatDuration, formatPercent, formatUsd]) {
    expect(format(null)).toBe(UNKNOWN);
  }
  expect(totalTokens({ input_tokens: null, output_tokens: null })).toBeNull();
});

test("a small cost keeps its digits", () => {
  const shown = [0, 0.00001, 0.0051, 0.05, 1234.567].map(formatUsd);
  expect(shown).toEqual(["$0.00", "<$0.0001", "$0.0051", "$0.0500", "$1,234.57"]);
});

test("a share is not rounded to all or nothing", () => {
  const shown = [0, 0.0002, 0.5, 0.9998, 1].map(formatPercent);
  expect(shown).toEqual(["0%", "<0.1%", "50%", ">99.9%", "100%"]);
});

test("a cost says what it leaves out, and what was not paid", () => {
  expect(formatCost({ cost_usd: null, unpriced_calls: 2 })).toBe("unpriced");
  expect(formatCost({ cost_usd: 1.5, unpriced_calls: 2 })).toBe("$1.50+");
  expect(formatCost({ cost_usd: 1.5, cost_basis: "mixed" })).toBe("≈$1.50");
});

test("a duration that rounds up takes the next unit", () => {
  const shown = [0.25, 310.7, 12_340, 59_990, 245_000, 3_599_900, 97_200_000].map(formatDuration);
  expect(shown).toEqual(["0.3 ms", "310 ms", "12.3 s", "1 min", "4 min 5 s", "1 h", "1 d 3 h"]);
});

test("large counts are shortened in the reader's language", () => {
  expect([9999, 1_234_567].map(formatCompact)).toEqual(["9,999", "1.23M"]);
  language.value = "zh";
  expect(formatCompact(1_234_567)).toBe("123万");
});
