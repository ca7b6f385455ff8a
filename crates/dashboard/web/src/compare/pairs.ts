import type { Tone } from "../ui/Badge";
import { text } from "./text";
import type { Aspect, Diff, Pair } from "./types";

export const STATE_TONES: Record<Pair["state"], Tone | undefined> = {
  same: undefined,
  changed: "warning",
  only_a: "danger",
  only_b: "success",
};

export function differs({ state }: Pair): boolean {
  return state !== "same";
}

/** Either step's id stands for a pair, so an address holds also when A and B are swapped. */
export function idOf({ a, b }: Pair): string | undefined {
  return (a ?? b)?.id;
}

/** The pair that has this step, or else the one where the sessions part. */
export function findPair({ steps, parting }: Diff, id?: string): Pair | undefined {
  const named = id ? steps.find(({ a, b }) => a?.id === id || b?.id === id) : undefined;
  return named ?? (parting ? steps[parting.pair] : undefined);
}

export function describePair({ state, changes, unknown }: Pair): string {
  if (state === "changed") return listAspects(changes);
  return unknown.length > 0 ? text.unknown : text.states[state];
}

export function listAspects(aspects: readonly Aspect[]): string {
  return aspects.map((aspect) => text.aspects[aspect]).join(text.comma);
}

export function describeParting({ parting, steps }: Diff): string {
  const place = (number?: number | null) => (number ? text.step(number) : text.start);
  if (parting) return text.partAt(place(parting.a), place(parting.b));
  const isSure = steps.every(({ unknown }) => unknown.length === 0);
  return (isSure ? text.noDifference : text.noKnownDifference)(steps.length);
}
