import type { Schema } from "../api/types";

export type Diff = Schema<"SessionDiff">;
export type Pair = Schema<"StepPair">;
export type Aspect = Schema<"Aspect">;

export const SIDES = ["a", "b"] as const;
export type Side = (typeof SIDES)[number];

export function letterOf(side: Side): string {
  return side.toUpperCase();
}
