import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { hasFailed } from "../../processes/steps";
import { classes } from "../../ui/classes";
import { SEVERITY_TONES } from "../../ui/names";
import type { Node } from "../outline/nodes";
import { canClose, isOpen } from "../outline/rows";
import { type Reading, useReading } from "../reading";
import styles from "./Rows.module.css";

interface Props {
  node: Node;
  /** In the list that is drawn, and among all of the view's rows. */
  index: number;
  place: number;
  look: string | undefined;
  /** Given in a feed. */
  measure: ((element: HTMLElement | null) => void) | undefined;
  draw: (node: Node) => ComponentChildren;
}

export function Row({ node, index, place, look, measure, draw }: Props) {
  const reading = useReading();
  const { cursor, toggles, moveTo, setOpen } = reading;
  const content = useMemo(() => draw(node), [draw, node]);
  const choose = ({ target }: MouseEvent) => {
    if (target instanceof Element && target.closest("a, button")) return;
    moveTo(node);
    if (node.type !== "step") setOpen([node], !isOpen(node, toggles));
  };
  const behaviour = {
    onClick: choose,
    ...(measure ? asArticle(reading, place) : asTreeItem(reading, node)),
  };
  return (
    <div
      ref={measure}
      id={rowId(place)}
      class={classes(styles.row, place === cursor && styles.current, look)}
      data-index={index}
      data-kind={node.type === "step" ? node.step.kind : node.type}
      data-step-number={node.type === "step" ? node.number : undefined}
      data-tone={toneOf(node, reading)}
      {...behaviour}
    >
      {content}
    </div>
  );
}

export function rowId(place: number): string {
  return `session-row-${place}`;
}

function asTreeItem({ outline, lens, toggles, selected }: Reading, node: Node) {
  return {
    role: "treeitem",
    "aria-level": node.depth + 1,
    "aria-posinset": node.place,
    "aria-setsize": (node.parent?.children ?? outline.sections).length,
    "aria-expanded": canClose(node, lens) ? isOpen(node, toggles) : undefined,
    "aria-selected": node === selected,
  } as const;
}

function asArticle({ rows, cursor }: Reading, place: number) {
  return {
    role: "article",
    "aria-posinset": place + 1,
    "aria-setsize": rows.length,
    "aria-current": place === cursor,
  } as const;
}

function toneOf(node: Node, { evidence }: Reading) {
  if (node.type === "step" && node.step.blind_spot) return "warning";
  const isFailure =
    node.type === "step" ? hasFailed(node.step) : node.type === "fold" && node.sums.failures > 0;
  const severity = evidence.get(node)?.interruption.severity;
  return isFailure ? "danger" : severity && SEVERITY_TONES[severity];
}
