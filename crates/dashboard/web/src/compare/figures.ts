import { formatCompact, formatCost, formatCount, formatDuration, formatUsd } from "../ui/format";
import { text } from "./text";
import type { Diff } from "./types";

type Side = Diff["a"];
type Amount = number | null | undefined;

interface Figure {
  name: string;
  a: string;
  b: string;
  /** Empty if there is none. */
  change: string;
}

/** What two sessions used. What a replay did not have to pay or wait for is no change. */
export function figuresOf({ a, b }: Pick<Diff, "a" | "b">): Figure[] {
  const hasReplays = a.session.replayed_calls + b.session.replayed_calls > 0;
  const isCounted = isWhole(a) && isWhole(b);
  const isPriced = isCounted && a.session.unpriced_calls + b.session.unpriced_calls === 0;
  const figure = (name: string, of: (side: Side) => Amount, format: (it: Amount) => string) => ({
    name,
    a: format(of(a)),
    b: format(of(b)),
    change: formatChange(of(a), of(b), format),
  });
  const spent = (figure: Figure, isKnown: boolean) => ({
    ...figure,
    change: hasReplays ? text.replayed : isKnown ? figure.change : text.unknown,
  });
  const { modelCalls, toolCalls, input, output, cost, time } = text.figures;
  const costs = { a: formatCost(a.session), b: formatCost(b.session) };
  return [
    figure(modelCalls, (it) => it.session.model_calls, formatCount),
    figure(toolCalls, (it) => it.session.tool_calls, formatCount),
    spent(
      figure(input, (it) => it.session.usage.input_tokens, formatCompact),
      isCounted,
    ),
    spent(
      figure(output, (it) => it.session.usage.output_tokens, formatCompact),
      isCounted,
    ),
    spent({ ...figure(cost, (it) => it.session.cost_usd, formatUsd), ...costs }, isPriced),
    spent(
      figure(time, (it) => it.duration_ms, formatDuration),
      true,
    ),
  ];
}

export function formatChange(a: Amount, b: Amount, format: (it: number) => string): string {
  if (a == null || b == null) return text.unknown;
  return a === b ? "" : `${b > a ? "+" : "−"}${format(Math.abs(b - a))}`;
}

function isWhole({ session }: Side): boolean {
  const { calls_without_usage, failed_calls_without_usage, partial_calls } = session;
  return calls_without_usage === failed_calls_without_usage && partial_calls === 0;
}
