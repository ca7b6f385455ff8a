import type { Schema } from "../api/types";
import { useQuery } from "../api/useQuery";
import { InlineText, Marked } from "../recorded";
import { Badge } from "../ui/Badge";
import { stepHref } from "../ui/links";
import { Notice } from "../ui/Notice";
import { Loaded } from "../ui/states";
import styles from "./Difference.module.css";
import { Letter } from "./Heading";
import { listAspects, STATE_TONES } from "./pairs";
import { text } from "./text";
import { type Diff, letterOf, type Pair, SIDES } from "./types";

type Passage = Schema<"DiffPassage">;

/** In characters: of what differs in a line, and of what is the same on each side of that. */
const [LONGEST_CHANGE, LONGEST_CONTEXT] = [2000, 200];

export function Difference({ diff, pair }: { diff: Diff; pair: Pair }) {
  const path = { id: diff.a.session.id, other: diff.b.session.id };
  const query = useQuery(
    "/sessions/{id}/diff/{other}/steps",
    { path, query: { a: pair.a?.id, b: pair.b?.id } },
    { follows: { session: path.id, other: path.other }, keepsPrevious: false },
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
    <section class={styles.difference} aria-label={text.difference} tabIndex={0}>
      <header>
        <h2 class="truncate">
          <InlineText text={(pair.a ?? pair.b)?.name ?? ""} />
        </h2>
        <Badge tone={STATE_TONES[pair.state]}>{text.states[pair.state]}</Badge>
        {SIDES.map((side) => {
          const step = pair[side];
          return (
            step && (
              <a key={side} href={stepHref(diff[side].session.id, step.id)}>
                {text.openStep(letterOf(side), step.number)}
              </a>
            )
          );
        })}
      </header>
      <Loaded query={query}>
        {({ difference }) => <Passages pair={pair} passages={difference} />}
      </Loaded>
    </section>
  );
}

function Passages({ pair, passages }: { pair: Pair; passages: Passage[] }) {
  const headline = (pair.a ?? pair.b)?.headline;
  const byDigest = pair.changes.filter((it) => !passages.some(({ aspect }) => aspect === it));
  return (
    <>
      {pair.state === "same" && pair.unknown.length === 0 && <p class="muted">{text.sameMeans}</p>}
      {pair.state !== "changed" && passages.length === 0 && headline && (
        <p>
          <InlineText text={headline} />
        </p>
      )}
      {byDigest.length > 0 && <Notice>{text.byDigest(listAspects(byDigest))}</Notice>}
      {pair.unknown.length > 0 && <Notice>{text.untold(listAspects(pair.unknown))}</Notice>}
      {passages.map(({ aspect, lines, is_cut }) => (
        <div key={aspect}>
          <h3>{text.aspects[aspect]}</h3>
          <div class={styles.lines}>
            {lines.map((line, index) => (
              <Line key={index} line={line} />
            ))}
          </div>
          {is_cut && <p class="muted">{text.cut}</p>}
        </div>
      ))}
    </>
  );
}

function Line({ line }: { line: Schema<"DiffLine"> }) {
  if (line.type === "skipped") return <p class={styles.skipped}>{text.skipped(line.lines)}</p>;
  if (line.type === "same") {
    return (
      <div class={styles.line}>
        <code>
          <Marked text={start(line.text, LONGEST_CONTEXT)} />
        </code>
      </div>
    );
  }
  const Emphasis = line.a != null && line.b != null ? "mark" : "span";
  return SIDES.map((side) => {
    const own = line[side];
    if (own == null) return null;
    return (
      <div key={side} class={styles.line} data-tone={side === "a" ? "danger" : "success"}>
        <Letter side={side} />
        <code>
          <Marked text={end(line.before, LONGEST_CONTEXT)} />
          <Emphasis>
            <Marked text={start(own, LONGEST_CHANGE)} />
          </Emphasis>
          <Marked text={start(line.after, LONGEST_CONTEXT)} />
        </code>
      </div>
    );
  });
}

function start(words: string, most: number): string {
  return words.length > most ? `${words.slice(0, most)}…` : words;
}

function end(words: string, most: number): string {
  return words.length > most ? `…${words.slice(-most)}` : words;
}
