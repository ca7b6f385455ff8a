import type { Schema } from "../api/types";
import type { UrlParams } from "../app/router";
import { formatCost, formatCount, formatDuration, formatPercent, UNKNOWN } from "../ui/format";
import type { Order } from "../ui/Table";

export type Tool = Schema<"Tool">;

interface Figure {
  read: (tool: Tool) => number | null | undefined;
  format: (value: number, tool: Tool) => string;
  /** Which of the tool's sessions are behind it. */
  sessions?: (tool: Tool) => UrlParams;
}

const failing = (tool: Tool) => ({ having: tool.tool_failures > 0 && "tool_failures" });
const approving = () => ({ having: "approvals" });

const latency = (percentile: "p50_ms" | "p95_ms" | "p99_ms"): Figure => ({
  read: (tool) => tool.tool_latency?.[percentile],
  format: formatDuration,
});

const FIGURES = {
  calls: { read: (tool) => tool.tool_calls, format: formatCount },
  success: { read: (tool) => tool.tool_success_rate, format: formatPercent, sessions: failing },
  tries: { read: (tool) => tool.tool_tries, format: formatMean, sessions: failing },
  p50: latency("p50_ms"),
  p95: latency("p95_ms"),
  p99: latency("p99_ms"),
  approvals: { read: (tool) => tool.approvals || null, format: formatCount, sessions: approving },
  wait: {
    read: (tool) => tool.approval_wait?.total_ms,
    format: formatDuration,
    sessions: approving,
  },
  cost: {
    read: (tool) => tool.cost_usd,
    format: (_, tool) => formatCost(tool),
    sessions: () => ({ sort: "cost" }),
  },
} satisfies Record<string, Figure>;

export type FigureName = keyof typeof FIGURES;
export type Sort = FigureName | "name";

export const FIGURE_NAMES = Object.keys(FIGURES) as FigureName[];

export function formatFigure(name: FigureName, tool: Tool): string {
  const { read, format }: Figure = FIGURES[name];
  const value = read(tool);
  if (value != null) return format(value, tool);
  return name === "cost" ? formatCost(tool) : UNKNOWN;
}

/** The filters of the list of sessions, or `undefined` where there is no figure. */
export function sessionsBehind(name: FigureName, tool: Tool): UrlParams | undefined {
  const { read, sessions }: Figure = FIGURES[name];
  return read(tool) == null ? undefined : { tool: tool.key, ...sessions?.(tool) };
}

/** A tool whose figure is not known comes last, in either direction. */
export function sorted(tools: Tool[], { by, isAscending }: Order<Sort>): Tool[] {
  const sign = isAscending ? 1 : -1;
  if (by === "name") return tools.toSorted((a, b) => sign * a.key.localeCompare(b.key));
  const rank = (tool: Tool) => sign * (FIGURES[by].read(tool) ?? sign * Number.MAX_VALUE);
  return tools.toSorted((a, b) => rank(a) - rank(b) || a.key.localeCompare(b.key));
}

/** One retry in fifty calls has to show. */
function formatMean(tries: number): string {
  return tries.toFixed(2);
}
