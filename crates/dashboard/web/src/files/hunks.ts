/** A row of a diff. `before` and `after` are its line's number in each of the two files. */
export interface Line {
  kind: "hunk" | "same" | "added" | "removed" | "noNewline";
  text: string;
  before?: number;
  after?: number;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** Numbers the lines of unified hunks. */
export function linesOf(hunks: string): Line[] {
  let [before, after] = [0, 0];
  const read = (row: string): Line => {
    const starts = HUNK.exec(row);
    if (starts) {
      [before, after] = [Number(starts[1]), Number(starts[2])];
      return { kind: "hunk", text: row };
    }
    const text = row.slice(1);
    if (row.startsWith("+")) return { kind: "added", text, after: after++ };
    if (row.startsWith("-")) return { kind: "removed", text, before: before++ };
    if (row.startsWith("\\")) return { kind: "noNewline", text };
    return { kind: "same", text, before: before++, after: after++ };
  };
  return withoutUniformReturns(hunks.split("\n").filter(Boolean).map(read));
}

/** A carriage return is worth its mark only where the lines do not all end alike. */
function withoutUniformReturns(lines: Line[]): Line[] {
  const isEnded = ({ before, after }: Line, index: number) =>
    (before ?? after) !== undefined && lines[index + 1]?.kind !== "noNewline";
  if (!lines.filter(isEnded).every(({ text }) => text.endsWith("\r"))) return lines;
  return lines.map((line, index) =>
    isEnded(line, index) ? { ...line, text: line.text.slice(0, -1) } : line,
  );
}
