/** Splits recorded text into what reads as it stands and what needs a mark. */

export type Segment =
  | { kind: "plain"; text: string }
  | { kind: "redacted"; text: string; rule: string; digest: string }
  | { kind: "cut"; text: string }
  | { kind: "escape"; text: string }
  | { kind: InvisibleKind; text: string };

type InvisibleKind = "tag" | "bidi" | "control" | "zeroWidth";

const TAG_BLOCK = 0xe0000;

/** The uses of invisible characters that `wakeline insights` passes over too. */
const ORDINARY = [
  String.raw`\r\n`,
  String.raw`\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F}`,
  String.raw`[\p{ExtPict}\p{EMod}]\uFE0F?\u200D(?=\p{ExtPict})`,
  String.raw`[\u0590-\u0DFF](?<=[\p{L}\p{M}])[\u200C-\u200F\u061C]`,
];

/** The first that matches wins. Runs are bounded, as the regex engine keeps a frame for each turn. */
const PATTERNS = {
  ordinary: ORDINARY.join("|"),
  redacted: String.raw`\[redacted:(?<rule>[^\[\]\n\p{C}\p{DI}]{1,80}):(?<digest>[0-9a-f]{8})\]`,
  cut: String.raw`\[… \d+ bytes not kept …\]|\[truncated: \d+ of \d+ bytes kept\]`,
  escape: String.raw`\x1b(?:\[[0-?]{0,64}[@-~]|\(B)`,
  tag: String.raw`[\u{E0000}-\u{E007F}]{1,4096}`,
  bidi: String.raw`\p{Bidi_Control}{1,4096}`,
  control: String.raw`[^\P{Cc}\t\n\x1b]{1,4096}|\x1b`,
  zeroWidth: String.raw`\p{VS}{2,4096}|(?:(?![\p{VS}\p{Bidi_Control}\u{E0000}-\u{E007F}])\p{DI}){1,4096}`,
};

const KINDS = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];
const FINDER = new RegExp(KINDS.map((kind) => `(?<${kind}>${PATTERNS[kind]})`).join("|"), "gu");

export function segments(text: string): Segment[] {
  const found: Segment[] = [];
  let end = 0;
  const keepPlain = (until: number) => {
    if (until > end) found.push({ kind: "plain", text: text.slice(end, until) });
  };
  for (const match of text.matchAll(FINDER)) {
    const segment = marked(match);
    if (!segment) continue;
    keepPlain(match.index);
    found.push(segment);
    end = match.index + segment.text.length;
  }
  keepPlain(text.length);
  return found;
}

function marked({ 0: text, groups = {} }: RegExpMatchArray): Segment | undefined {
  const kind = KINDS.find((name) => groups[name] !== undefined);
  if (kind === undefined || kind === "ordinary") return undefined;
  if (kind !== "redacted") return { kind, text };
  return { kind, text, rule: groups.rule ?? "", digest: groups.digest ?? "" };
}

/** Such as `U+200B`, `U+200B ×40` or `U+200B U+2060 … ×40`. */
export function codePoints(run: string): string {
  const characters = [...run];
  const distinct = [...new Set(characters)];
  const names = distinct.slice(0, 2).map(codePoint);
  if (distinct.length > names.length) names.push("…");
  if (characters.length > Math.min(distinct.length, 2)) names.push(`×${characters.length}`);
  return names.join(" ");
}

function codePoint(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** The ASCII of which a run of tag characters is an unseen copy. */
export function spelling(tags: string): string {
  const codes = [...tags].map((tag) => (tag.codePointAt(0) ?? 0) - TAG_BLOCK);
  return String.fromCodePoint(...codes.filter((code) => code >= 0x20 && code < 0x7f));
}
