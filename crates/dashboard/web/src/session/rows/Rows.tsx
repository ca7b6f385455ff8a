import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../../ui/Button";
import { extentOf } from "../../ui/useVirtualList";
import type { Node } from "../outline/nodes";
import { useReading } from "../reading";
import { text } from "../text";
import { Row, rowId } from "./Row";
import styles from "./Rows.module.css";
import { useRowKeys } from "./useRowKeys";
import { useScrolling } from "./useScrolling";

/** Firefox lays out nothing taller than 17.8 million pixels. */
const TALLEST_PX = 15_000_000;

interface Props {
  /** The rows of a tree are all of one height, and those of a feed are measured. */
  role: "tree" | "feed";
  rowHeight: number;
  rowClass: string | undefined;
  /** Leaves out the rows after so many. */
  upTo?: number;
  onSight?: (rows: Node[]) => void;
  children: (node: Node) => ComponentChildren;
}

/** The rows of a view. Only those in sight are drawn. */
export function Rows({ role, rowHeight, rowClass, upTo, onSight, children }: Props) {
  const { rows: all, cursor, moveTo } = useReading();
  const most = Math.floor(TALLEST_PX / rowHeight);
  const first = Math.floor(Math.max(cursor, 0) / most) * most;
  const end = Math.min(first + most, upTo ?? all.length);
  const rows = useMemo(() => all.slice(first, end), [all, first, end]);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useScrolling(scroller, rows, rowHeight);
  useRowKeys();

  const items = list.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = list.range ?? {};
  useLayoutEffect(
    () => onSight?.(rows.slice(startIndex, endIndex + 1)),
    [onSight, rows, startIndex, endIndex],
  );
  const isCursorDrawn = role === "tree" && items.some(({ index }) => first + index === cursor);
  const aria = {
    role,
    "aria-label": text.steps,
    "aria-activedescendant": isCursorDrawn ? rowId(cursor) : undefined,
  };
  return (
    <>
      {first > 0 && (
        <Button variant="quiet" onClick={() => moveTo(all[first - 1])}>
          {text.earlierSteps}
        </Button>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it has a role, and scrolls. */}
      <div ref={scroller} class={`${styles.scroller} virtual-list`} tabIndex={0} {...aria}>
        <div style={extentOf(list)}>
          {items.map(({ index }) => {
            const node = rows[index];
            return (
              node && (
                <Row
                  key={node.key}
                  node={node}
                  index={index}
                  place={first + index}
                  look={rowClass}
                  measure={role === "feed" ? list.measureElement : undefined}
                  draw={children}
                />
              )
            );
          })}
        </div>
      </div>
      {first + most < all.length && (
        <Button variant="quiet" onClick={() => moveTo(all[first + most])}>
          {text.laterSteps}
        </Button>
      )}
    </>
  );
}
