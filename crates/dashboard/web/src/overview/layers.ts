import type { Schema } from "../api/types";
import { sum } from "../ui/sum";
import { text } from "./text";

export type Amounts = (number | null)[];

/** One colour of the stacked bars. */
export interface Layer {
  label: string;
  /** The agent or model to filter by, where it is exactly one. */
  key?: string;
  /** The name of a token. */
  color: string;
  amounts: Amounts;
  total: number | null;
}

const COLORS = 6;

/** The largest first. Those for which no colour is left share the last layer. */
export function layersOf(series: Schema<"Series">[], measure: "cost_usd" | "tokens"): Layer[] {
  const ranked = series
    .map(({ key, [measure]: amounts }) => ({ key: key ?? undefined, amounts, total: sum(amounts) }))
    .sort((a, b) => (b.total ?? -1) - (a.total ?? -1));
  const layers = ranked
    .slice(0, COLORS)
    .map((it, rank) => ({ ...it, label: it.key ?? text.unnamed, color: `--series-${rank + 1}` }));
  const rest = ranked.slice(COLORS);
  if (rest.length === 0) return layers;
  const amounts = sumByBucket(rest);
  return [
    ...layers,
    { label: text.others(rest.length), color: "--faint", amounts, total: sum(amounts) },
  ];
}

export function sumByBucket(layers: { amounts: Amounts }[]): Amounts {
  return layers[0]?.amounts.map((_, bucket) => sum(layers.map((it) => it.amounts[bucket]))) ?? [];
}
