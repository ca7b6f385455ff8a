import { InlineText } from "../recorded";
import { shortName, shortPath } from "../session/rows/names";
import { Badge } from "../ui/Badge";
import { Icon } from "../ui/Icon";
import { names, STEP_KIND_ICONS, STEP_STATUS_TONES } from "../ui/names";
import { Replayed } from "./links";
import { describePair, STATE_TONES } from "./pairs";
import styles from "./Steps.module.css";
import { text } from "./text";
import { type Diff, letterOf, type Pair, type Side } from "./types";

export const ROW_HEIGHT = 30;
const INDENT_PX = 14;
const DEEPEST_INDENT = 6;

interface Props {
  diff: Diff;
  pair: Pair;
  index: number;
  count: number;
  isChosen: boolean;
  onChoose: () => void;
}

export function PairRow({ diff, pair, index, count, isChosen, onChoose }: Props) {
  return (
    // biome-ignore lint/a11y: the list has the focus, and the keys.
    <div
      id={rowId(index)}
      class={styles.row}
      style={{ height: `${ROW_HEIGHT}px` }}
      role="option"
      aria-posinset={index + 1}
      aria-setsize={count}
      aria-selected={isChosen}
      data-tone={STATE_TONES[pair.state]}
      onClick={onChoose}
    >
      <Step diff={diff} pair={pair} side="a" />
      <span class={styles.state} title={describePair(pair)}>
        {describePair(pair)}
      </span>
      <Step diff={diff} pair={pair} side="b" />
    </div>
  );
}

export function rowId(index: number): string {
  return `pair-${index}`;
}

function Step({ diff, pair, side }: { diff: Diff; pair: Pair; side: Side }) {
  const step = pair[side];
  if (!step) return <span />;
  const { number, kind, status, headline } = step;
  const indent = Math.min(pair.depth, DEEPEST_INDENT) * INDENT_PX;
  return (
    <span class={styles.step}>
      <span class={styles.number} style={{ marginRight: `${indent}px` }}>
        <span class="visually-hidden">{letterOf(side)} </span>
        {number}
      </span>
      <Icon name={STEP_KIND_ICONS[kind]} size={14} />
      <span class="truncate">
        <InlineText text={shortName(step)} />{" "}
        <span class="muted">
          <InlineText text={shortPath(headline ?? "", diff[side].session.folder)} />
        </span>
      </span>
      {pair.thread === "side" && <Badge>{text.sideCall}</Badge>}
      {step.replayed && <Replayed />}
      {status !== "ok" && (
        <Badge tone={STEP_STATUS_TONES[status]}>{names.stepStatus[status]}</Badge>
      )}
    </span>
  );
}
