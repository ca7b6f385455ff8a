import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useKeys } from "../app/keys";
import { param, setParams } from "../app/router";
import { Split } from "../session/Split";
import { text as moves } from "../session/text";
import { useDraftParam } from "../session/useDraftParam";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/fields";
import { extentOf, useVirtualList } from "../ui/useVirtualList";
import { Difference } from "./Difference";
import { PairRow, ROW_HEIGHT, rowId } from "./PairRow";
import { describeParting, differs, findPair, idOf } from "./pairs";
import styles from "./Steps.module.css";
import { text } from "./text";
import type { Diff, Pair } from "./types";

/** The aligned steps, of which only those in sight are drawn, and the difference of one pair. */
export function Steps({ diff }: { diff: Diff }) {
  const { value: id, change } = useDraftParam("step");
  const chosen = useMemo(() => findPair(diff, id), [diff, id]);
  const isBrief = param("only") === "1";
  const rows = useMemo(() => (isBrief ? diff.steps.filter(differs) : diff.steps), [diff, isBrief]);
  const cursor = chosen ? rows.indexOf(chosen) : -1;

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualList(scroller, { count: rows.length, estimateSize: () => ROW_HEIGHT });
  const show = (index: number, align: "auto" | "center") => {
    if (index >= 0) list.scrollToIndex(index, { align });
  };
  useLayoutEffect(() => show(cursor, "center"), [isBrief]);
  const go = (pair: Pair | undefined, align: "auto" | "center" = "center") => {
    if (!pair) return;
    change(idOf(pair));
    show(rows.indexOf(pair), align);
  };
  const toParting = () => go(findPair(diff));
  const next = () => go(rows.slice(cursor + 1).find(differs));
  const previous = () => go(rows.slice(0, Math.max(cursor, 0)).findLast(differs));
  useKeys(text.comparison, [
    { keys: ["j", "ArrowDown"], label: moves.nextRow, run: () => go(rows[cursor + 1], "auto") },
    { keys: ["k", "ArrowUp"], label: moves.previousRow, run: () => go(rows[cursor - 1], "auto") },
    { keys: ["Home"], label: moves.firstRow, run: () => go(rows[0]) },
    { keys: ["End"], label: moves.lastRow, run: () => go(rows.at(-1)) },
    { keys: ["n"], label: text.nextDifference, run: next },
    { keys: ["p"], label: text.previousDifference, run: previous },
    { keys: ["f"], label: text.toParting, run: toParting },
  ]);

  const items = list.getVirtualItems();
  const isCursorDrawn = items.some(({ index }) => index === cursor);
  return (
    <Split panel={chosen && <Difference diff={diff} pair={chosen} />}>
      <div class={styles.bar}>
        <strong>{describeParting(diff)}</strong>
        {diff.parting && (
          <span>
            <Button icon="branch" label={text.toParting} onClick={toParting} />
            <Button icon="arrowUp" label={text.previousDifference} onClick={previous} />
            <Button icon="arrowDown" label={text.nextDifference} onClick={next} />
          </span>
        )}
        <Checkbox isChecked={isBrief} onChange={(only) => setParams({ only })}>
          {text.onlyDifferences}
        </Checkbox>
      </div>
      <div
        ref={scroller}
        class="virtual-list"
        role="listbox"
        tabIndex={0}
        aria-label={text.pairs}
        aria-activedescendant={isCursorDrawn ? rowId(cursor) : undefined}
      >
        <div style={extentOf(list)}>
          {items.map(({ index }) => {
            const pair = rows[index];
            const place = { index, count: rows.length, isChosen: index === cursor };
            return (
              pair && (
                <PairRow
                  key={index}
                  diff={diff}
                  pair={pair}
                  {...place}
                  onChoose={() => go(pair, "auto")}
                />
              )
            );
          })}
        </div>
      </div>
    </Split>
  );
}
