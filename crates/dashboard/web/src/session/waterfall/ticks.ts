import { type Axis, type Range, widthOf } from "./axis";

interface Tick {
  place: number;
  label: string;
}

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const DECIMAL = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((unit) => [unit, 2 * unit, 5 * unit]);
const CLOCK = [
  ...DECIMAL.filter((stride) => stride < SECOND),
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 6, 12, 24].map((count) => count * HOUR),
];

/** At most `most` marks at round times, or at round step numbers where there are no times. */
export function ticksOf(axis: Axis, shown: Range, most: number): Tick[] {
  const room = widthOf(shown) / Math.max(most, 1);
  const stride = (axis.isTimed ? CLOCK : DECIMAL).find((stride) => stride >= room) ?? room;
  // A step's number stands at its start, which is one less.
  const shift = axis.isTimed ? 0 : 1;
  const ticks: Tick[] = [];
  for (let from = shown.from; from < shown.to; ) {
    const value = Math.ceil((axis.timeAt(from) + shift) / stride) * stride;
    const place = axis.placeOf(value - shift);
    const [pause] = axis.pausesWithin({ from: place, to: place });
    const tick = pause ? { place: pause.place.to, value: pause.time.to } : { place, value };
    if (tick.place < shown.to) {
      const label = axis.isTimed ? elapsed(tick.value, stride) : `#${tick.value}`;
      ticks.push({ place: tick.place, label });
    }
    from = tick.place + room * 0.99;
  }
  return ticks;
}

/** Time since the session began, as on a stopwatch, and no finer than `stride` calls for. */
export function elapsed(ms: number, stride = SECOND): string {
  const whole = Math.max(0, Math.round(ms));
  const pad = (value: number, digits = 2) => String(Math.floor(value)).padStart(digits, "0");
  const [hours, minutes] = [Math.floor(whole / HOUR), Math.floor((whole % HOUR) / MINUTE)];
  const head = hours > 0 ? `${hours}:${pad(minutes)}` : minutes;
  const digits = Math.ceil(Math.log10(SECOND / stride));
  const fraction = digits > 0 ? `.${pad(whole % SECOND, 3).slice(0, digits)}` : "";
  return `${head}:${pad((whole % MINUTE) / SECOND)}${fraction}`;
}
