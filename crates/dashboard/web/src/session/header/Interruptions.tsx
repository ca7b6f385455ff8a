import { useState } from "preact/hooks";
import { InlineText } from "../../recorded";
import { Badge } from "../../ui/Badge";
import { formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { explainInterruption, interruptionName } from "../../ui/interruptionTypes";
import { guiltyStep } from "../../ui/links";
import { names, SEVERITY_TONES } from "../../ui/names";
import { gravestFirst } from "../outline/evidence";
import { findStep } from "../outline/jumps";
import { useReading } from "../reading";
import { text } from "../text";
import type { Interruption } from "../types";
import styles from "./Interruptions.module.css";

const MOST_ROWS = 3;

export function Interruptions() {
  const { interruptions } = useReading().structure;
  const [showsAll, setShowsAll] = useState(false);
  if (interruptions.length === 0) return null;
  const rest = interruptions.length > MOST_ROWS ? interruptions.length - MOST_ROWS + 1 : 0;
  const shown = gravestFirst(interruptions).slice(0, interruptions.length - (showsAll ? 0 : rest));
  return (
    <ul class={styles.list} aria-label={text.interruptions}>
      {shown.map((interruption) => (
        <li key={interruption.id}>
          <Entry interruption={interruption} />
        </li>
      ))}
      {rest > 0 && (
        <li>
          <button
            type="button"
            class={styles.more}
            aria-expanded={showsAll}
            onClick={() => setShowsAll(!showsAll)}
          >
            {showsAll ? text.fewer : text.more(rest)}
          </button>
        </li>
      )}
    </ul>
  );
}

function Entry({ interruption }: { interruption: Interruption }) {
  const { outline, selected, jumpTo } = useReading();
  const { type, severity, summary, count, resolution } = interruption;
  const stepId = guiltyStep(interruption);
  const node = findStep(outline, stepId);
  return (
    <button
      type="button"
      class={styles.entry}
      aria-current={node !== undefined && node === selected}
      onClick={() => jumpTo(node?.step.id ?? stepId)}
    >
      <Badge
        tone={resolution ? "neutral" : SEVERITY_TONES[severity]}
        title={`${names.severity[severity]} · ${explainInterruption(type)}`}
      >
        <Icon name={resolution ? "check" : "alert"} size={12} />
        {interruptionName(type)}
      </Badge>
      <span class="truncate" title={summary}>
        <InlineText text={summary} />
      </span>
      {count > 1 && <span class="muted numeric">×{formatCount(count)}</span>}
      {resolution && <span class="muted numeric">{names.ruling[resolution.as]}</span>}
      <span class={styles.target}>
        {node && text.step(node.number)}
        <Icon name="arrowRight" size={12} />
      </span>
    </button>
  );
}
