/** What the JSON tree needs to know of a value. */

/** A number with more digits than JavaScript keeps, such as an id. */
class ExactNumber {
  constructor(readonly digits: string) {}
}

export type Container = unknown[] | Record<string, unknown>;

/** From `start` up to, but without, `end`. */
export interface Span {
  start: number;
  end: number;
}

export const MOST_ROWS = 100;

/** The object or array that the text spells, if it does. */
export function parseContainer(text: string): Container | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text, /[:,[]\s*-?\d{16}/.test(text) ? keepDigits : undefined);
  } catch {
    return undefined;
  }
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const isRounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isRounded && context?.source ? new ExactNumber(context.source) : value;
}

export function isContainer(value: unknown): value is Container {
  return typeof value === "object" && value !== null && !(value instanceof ExactNumber);
}

export interface Members {
  count: number;
  at(index: number): [name: string | number, value: unknown];
}

export function membersOf(container: Container): Members {
  if (Array.isArray(container)) {
    return { count: container.length, at: (index) => [index, container[index]] };
  }
  const names = Object.keys(container);
  const named = (name = ""): [string, unknown] => [name, container[name]];
  return { count: names.length, at: (index) => named(names[index]) };
}

/** Divides a span into at most `MOST_ROWS` round ones. */
export function divide({ start, end }: Span): Span[] {
  let size = 1;
  while (size * MOST_ROWS < end - start) size *= MOST_ROWS;
  return Array.from({ length: Math.ceil((end - start) / size) }, (_, index) => ({
    start: start + index * size,
    end: Math.min(start + (index + 1) * size, end),
  }));
}

export function scalarText(value: unknown): string {
  return value instanceof ExactNumber ? value.digits : String(value);
}
