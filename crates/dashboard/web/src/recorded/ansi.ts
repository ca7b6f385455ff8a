/** A terminal's colours, as far as they cannot hide text: no backgrounds, no black, no white. */

export interface Pen {
  colour?: Colour | undefined;
  isBold?: boolean;
}

const COLOURS = [undefined, "red", "green", "yellow", "blue", "magenta", "cyan"] as const;
type Colour = NonNullable<(typeof COLOURS)[number]>;

const EXTENDED = [38, 48, 58];
const TRUE_COLOUR = 2;

/** The pen after an escape sequence, or `undefined` if the sequence does more than style text. */
export function penAfter(pen: Pen, sequence: string): Pen | undefined {
  const body = sequence.slice(1);
  if (body === "(B" || /^\[\d?K$/.test(body)) return pen;
  if (!/^\[[\d;:]*m$/.test(body)) return undefined;
  const codes = body.slice(1, -1).split(";").map(Number);
  let next = pen;
  while (codes.length > 0) {
    const code = codes.shift() ?? 0;
    if (EXTENDED.includes(code)) codes.splice(0, codes[0] === TRUE_COLOUR ? 4 : 2);
    next = apply(next, code);
  }
  return next;
}

function apply(pen: Pen, code: number): Pen {
  if (code === 0) return {};
  if (code === 1 || code === 22) return { ...pen, isBold: code === 1 };
  const isForeground = [3, 9].includes(Math.floor(code / 10));
  return isForeground ? { ...pen, colour: COLOURS[code % 10] } : pen;
}
