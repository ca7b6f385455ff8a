import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualizerOptions,
} from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useLayoutEffect, useReducer, useState } from "preact/hooks";

type Options = VirtualizerOptions<HTMLElement, HTMLElement>;
export type VirtualList = Virtualizer<HTMLElement, HTMLElement>;

/**
 * Draws only the rows that are in view of `scroller`. `estimateSize` gives a row's height. Where
 * that is only a guess, give each row `data-index` and `ref={list.measureElement}`.
 */
export function useVirtualList(
  scroller: RefObject<HTMLElement | null>,
  options: Pick<Options, "count" | "estimateSize"> & Partial<Options>,
): VirtualList {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const complete: Options = {
    getScrollElement: () => scroller.current,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    overscan: 8,
    ...options,
    onChange: () => redraw(),
  };
  const [list] = useState(() => new Virtualizer(complete));
  list.setOptions(complete);
  useLayoutEffect(() => list._didMount(), [list]);
  useLayoutEffect(() => list._willUpdate());
  return list;
}

/** The style of the box around the drawn rows, which holds the room of all the others. */
export function extentOf(list: VirtualList) {
  const start = list.getVirtualItems()[0]?.start ?? 0;
  return { height: `${list.getTotalSize()}px`, paddingTop: `${start}px` };
}
