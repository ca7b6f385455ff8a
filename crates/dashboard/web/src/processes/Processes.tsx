import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { language } from "../app/language";
import { stored } from "../app/stored";
import { useReading } from "../session/reading";
import { Button } from "../ui/Button";
import { joinFacts } from "../ui/format";
import { extentOf, useVirtualList } from "../ui/useVirtualList";
import styles from "./Processes.module.css";
import { ProcessRow, rowId } from "./ProcessRow";
import { countsOf } from "./steps";
import { text } from "./text";
import { buildTree, type ProcessTree } from "./tree";
import { useTree } from "./useTree";

const ROW_PX = 26;

const shown = stored("process-tree", "yes", ["yes", "no"]);

/** What the kernel saw of a session. Nothing, if it was not traced. */
export function Processes() {
  const { steps } = useReading().outline;
  const tree = useMemo(() => buildTree(steps), [steps]);
  const counts = useMemo(() => countsOf(steps.map(({ step }) => step)), [steps, language.value]);
  if (tree.roots.length === 0) return null;
  const isShown = shown.value === "yes";
  const toggle = () => {
    shown.value = isShown ? "no" : "yes";
  };
  return (
    <section class={styles.pane} data-shown={isShown} aria-label={text.processes}>
      <header>
        {isShown && <span class="truncate">{joinFacts(...counts) || text.processes}</span>}
        <Button
          variant="quiet"
          icon={isShown ? "chevronRight" : "terminal"}
          label={isShown ? text.hideTree : text.showTree}
          onClick={toggle}
        />
      </header>
      {isShown && <Rows tree={tree} />}
    </section>
  );
}

/** Only those in sight are drawn. */
function Rows({ tree }: { tree: ProcessTree }) {
  const state = useTree(tree);
  const { rows, cursor } = state;
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualList(scroller, {
    count: rows.length,
    estimateSize: () => ROW_PX,
    scrollPaddingStart: ROW_PX,
    scrollPaddingEnd: 2 * ROW_PX,
  });
  useLayoutEffect(() => {
    if (cursor >= 0) list.scrollToIndex(cursor);
  }, [rows[cursor]?.key]);

  const items = list.getVirtualItems();
  return (
    <div
      ref={scroller}
      class={`${styles.scroller} virtual-list`}
      style={{ "--row": `${ROW_PX}px` }}
      role="tree"
      tabIndex={0}
      aria-label={text.processes}
      aria-activedescendant={items.some((it) => it.index === cursor) ? rowId(cursor) : undefined}
      onKeyDown={state.onKeyDown}
    >
      <div style={extentOf(list)}>
        {items.map(({ index }) => {
          const twig = rows[index];
          const siblings = (twig?.parent?.children ?? tree.roots).length;
          return twig && <ProcessRow key={twig.key} {...{ twig, index, siblings, state }} />;
        })}
      </div>
    </div>
  );
}
