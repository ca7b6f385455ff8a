import { isContainer, type StepNode } from "../outline/nodes";
import type { Outline } from "../outline/outline";
import { countWhile } from "./search";

export interface Range {
  from: number;
  to: number;
}

/** A time in which nothing happened, and the narrow place that it is given. */
interface Pause {
  time: Range;
  place: Range;
}

const SHORTEST_PAUSE_MS = 30_000;
/** A step that takes longer with nothing beside it is mostly waiting for someone. */
const LONGEST_WORK_MS = 3 * 60_000;
/** Shares of the working time. */
const WIDEST_PAUSE = 0.02;
const ALL_PAUSES = 0.15;

/** Lays time out in places from 0 to `length`: a millisecond of work is one, and pauses shrink. */
export class Axis {
  readonly pauses: Pause[];
  readonly length: number;
  readonly isTimed: boolean;
  private readonly start: number;

  constructor({ steps, isTimed }: Outline) {
    this.isTimed = isTimed;
    this.start = steps[0]?.start ?? 0;
    const end = steps.reduce((end, node) => Math.max(end, node.end), this.start);
    const time = { from: this.start, to: end };
    this.pauses = isTimed ? shrink(idleTimes(steps, time), time) : [];
    this.length = this.placeOf(end) || 1;
  }

  placeOf(time: number): number {
    return this.convert(time, "time", "place") ?? time - this.start;
  }

  placesOf({ start, end }: { start: number; end: number }): Range {
    return { from: this.placeOf(start), to: this.placeOf(end) };
  }

  timeAt(place: number): number {
    return this.convert(place, "place", "time") ?? place + this.start;
  }

  pausesWithin({ from, to }: Range): Pause[] {
    const before = countWhile(this.pauses, ({ place }) => place.to <= from);
    const begun = countWhile(this.pauses, ({ place }) => place.from < to);
    return this.pauses.slice(before, begun);
  }

  /** Gives nothing before the first pause. */
  private convert(value: number, given: keyof Pause, wanted: keyof Pause) {
    const pause = this.pauses[countWhile(this.pauses, (pause) => pause[given].from <= value) - 1];
    if (!pause) return undefined;
    const [source, target] = [pause[given], pause[wanted]];
    if (value >= source.to) return target.to + (value - source.to);
    return valueAt(shareOf(value, source), target);
  }
}

export function widthOf({ from, to }: Range): number {
  return to - from;
}

/** Where a value lies in a range: 0 at its start, and 1 at its end. */
export function shareOf(value: number, range: Range): number {
  return (value - range.from) / widthOf(range);
}

export function valueAt(share: number, range: Range): number {
  return range.from + share * widthOf(range);
}

function idleTimes(steps: StepNode[], whole: Range): Range[] {
  const idle: Range[] = [];
  let busyUntil = whole.from;
  const resume = (at: number) => {
    if (at - busyUntil > SHORTEST_PAUSE_MS) idle.push({ from: busyUntil, to: at });
  };
  for (const node of steps) {
    resume(node.start);
    const work = isWaiting(node) ? 0 : Math.min(node.end - node.start, LONGEST_WORK_MS);
    busyUntil = Math.max(busyUntil, node.start + work);
  }
  resume(whole.to);
  return idle;
}

function isWaiting(node: StepNode): boolean {
  return isContainer(node) || node.step.kind === "approval" || node.step.process !== undefined;
}

function shrink(idle: Range[], whole: Range): Pause[] {
  const work = idle.reduce((rest, time) => rest - widthOf(time), widthOf(whole));
  const widest = Math.max(work, 1) * Math.min(WIDEST_PAUSE, ALL_PAUSES / idle.length);
  let skipped = whole.from;
  return idle
    .filter((time) => widthOf(time) > widest)
    .map((time) => {
      const from = time.from - skipped;
      skipped += widthOf(time) - widest;
      return { time, place: { from, to: from + widest } };
    });
}
