import { InlineText } from "../recorded";
import { useExcerpt, useReading } from "../session/reading";
import { KindIcon } from "../session/rows/Label";
import { shortPath } from "../session/rows/names";
import { text as sessionText } from "../session/text";
import type { Step } from "../session/types";
import { Badge } from "../ui/Badge";
import { formatCount, formatDuration, joinFacts } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Ending } from "./Ending";
import styles from "./Processes.module.css";
import { tracedTitle } from "./steps";
import { text } from "./text";
import { isOpen, type Twig } from "./tree";
import type { TreeState } from "./useTree";

const DEEPEST_INDENT = 10;

interface Props {
  twig: Twig;
  index: number;
  siblings: number;
  state: TreeState;
}

export function ProcessRow({ twig, index, siblings, state }: Props) {
  const { node, depth, size } = twig;
  const { process, status, blind_spot, duration_ms } = node.step;
  const open = size > 0 ? isOpen(twig, state.toggles) : undefined;
  const toggle = (event: Event) => {
    event.stopPropagation();
    state.setOpen([twig], !open);
  };
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree has the focus and the keys.
    <div
      id={rowId(index)}
      class={styles.row}
      style={{ "--depth": Math.min(depth, DEEPEST_INDENT) }}
      data-tone={blind_spot ? "warning" : undefined}
      data-marked={state.marked.has(twig)}
      role="treeitem"
      aria-level={depth + 1}
      aria-posinset={twig.place}
      aria-setsize={siblings}
      aria-expanded={open}
      aria-selected={node === useReading().selected}
      onClick={() => state.choose(twig)}
    >
      <span class={styles.toggle}>
        {size > 0 && (
          <button
            type="button"
            tabIndex={-1}
            aria-label={open ? sessionText.collapse : sessionText.expand}
            onClick={toggle}
          >
            <Icon name={open ? "chevronDown" : "chevronRight"} size={12} />
          </button>
        )}
      </span>
      <KindIcon node={node} />
      <Subject step={node.step} />
      {open === false && <Badge title={text.hidden(size)}>+{formatCount(size)}</Badge>}
      {process && <Ending process={process} status={status} />}
      {blind_spot && duration_ms != null && (
        <span class={styles.time}>{formatDuration(duration_ms)}</span>
      )}
      {process?.cpu_ms != null && (
        <span class={styles.time} title={text.cpuTimeMeans}>
          {formatDuration(process.cpu_ms)}
        </span>
      )}
    </div>
  );
}

export function rowId(index: number): string {
  return `process-row-${index}`;
}

/** The command line, the path or the address. */
function Subject({ step }: { step: Step }) {
  const { folder } = useReading().structure.session;
  const headline = useExcerpt(step)?.headline;
  const name = tracedTitle(step) ?? step.name;
  const subject = headline && step.process ? shortPath(headline, folder) : name;
  return (
    <span
      class={`${step.process ? styles.subject : styles.spot} truncate`}
      title={joinFacts(headline ?? name, step.pid != null && `PID ${step.pid}`)}
    >
      <InlineText text={subject} />
    </span>
  );
}
