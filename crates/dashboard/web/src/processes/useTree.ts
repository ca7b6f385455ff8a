import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ancestors } from "../session/outline/nodes";
import type { Toggles } from "../session/outline/rows";
import { useReading } from "../session/reading";
import { isOpen, type ProcessTree, rowsOf, type Twig, twigsOf } from "./tree";

export interface TreeState {
  rows: Twig[];
  toggles: Toggles;
  /** The selected step, or what the selected tool started. */
  marked: ReadonlySet<Twig>;
  /** The row of the first of them, or -1. */
  cursor: number;
  setOpen(twigs: Twig[], open: boolean): void;
  choose(twig: Twig | undefined): void;
  onKeyDown(event: KeyboardEvent): void;
}

/** The tree's rows, which follow the session's selection. */
export function useTree(tree: ProcessTree): TreeState {
  const { selected, moveTo } = useReading();
  const [toggles, setToggles] = useState<Toggles>(new Map());
  const rows = useMemo(() => rowsOf(tree, toggles), [tree, toggles]);
  const marked = useMemo(() => new Set(twigsOf(tree, selected)), [tree, selected]);
  const cursor = useMemo(() => rows.findIndex((twig) => marked.has(twig)), [rows, marked]);

  const setOpen = (twigs: Twig[], open: boolean) =>
    setToggles((old) => new Map([...old, ...twigs.map(({ key }) => [key, open] as const)]));
  const [first] = marked;
  useLayoutEffect(() => {
    const closed = first ? ancestors(first).filter((twig) => !isOpen(twig, toggles)) : [];
    if (closed.length > 0) setOpen(closed, true);
  }, [first?.key]);

  const choose = (twig: Twig | undefined) => moveTo(twig?.node);
  const current = rows[cursor];
  const closable = current?.children.length ? current : undefined;
  const isShut = closable && !isOpen(closable, toggles);
  const moves: Record<string, () => void> = {
    ArrowDown: () => choose(rows[cursor + 1]),
    ArrowUp: () => choose(rows[cursor - 1]),
    ArrowRight: () => (isShut ? setOpen([closable], true) : choose(current?.children[0])),
    ArrowLeft: () => (closable && !isShut ? setOpen([closable], false) : choose(current?.parent)),
    Home: () => choose(rows[0]),
    End: () => choose(rows.at(-1)),
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const move = moves[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    move();
  };
  return { rows, toggles, marked, cursor, setOpen, choose, onKeyDown };
}
