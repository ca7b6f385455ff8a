import { hrefWith } from "../app/router";
import { InlineText } from "../recorded";
import { formatCompact } from "../ui/format";
import { Icon, type IconName } from "../ui/Icon";
import { explainInterruption, interruptionName } from "../ui/interruptionTypes";
import { Notice } from "../ui/Notice";
import { names, SEVERITY_TONES } from "../ui/names";
import styles from "./StepPanel.module.css";
import { text } from "./text";
import type { Interruption, Step } from "./types";

/** What is wrong with a step, which stays in view on every tab. */
export function Alerts({
  step,
  interruptions,
}: {
  step: Step;
  interruptions: readonly Interruption[];
}) {
  const own = interruptions.filter(
    (found) => found.step_id === step.id || found.steps.includes(step.id),
  );
  return (
    <div class={styles.alerts}>
      {own.map((found) => (
        <Alert key={found.id} found={found} stepId={step.id} />
      ))}
      {step.problem && (
        <Notice tone="warning">
          <InlineText text={step.problem} />
        </Notice>
      )}
    </div>
  );
}

function Alert({ found, stepId }: { found: Interruption; stepId: string }) {
  const { type, severity, resolution, steps, count, wasted_tokens } = found;
  const place = steps.indexOf(stepId);
  return (
    <Notice tone={resolution ? "neutral" : SEVERITY_TONES[severity]}>
      <strong title={explainInterruption(type)}>{interruptionName(type)}</strong>{" "}
      <InlineText text={found.summary} />
      <div class={styles.evidence}>
        <span>
          {resolution ? names.ruling[resolution.as] : text.severity(names.severity[severity])}
        </span>
        {count > 1 && <span>{text.times(count)}</span>}
        {Boolean(wasted_tokens) && <span>{text.wasted(formatCompact(wasted_tokens))}</span>}
        <span class={styles.turns}>
          <EvidenceLink step={steps[place - 1]} icon="chevronLeft" label={text.earlierEvidence} />
          <EvidenceLink step={steps[place + 1]} icon="chevronRight" label={text.laterEvidence} />
        </span>
      </div>
    </Notice>
  );
}

function EvidenceLink({ step, icon, label }: { step?: string; icon: IconName; label: string }) {
  if (!step) return null;
  return (
    <a href={hrefWith({ step })} title={label} aria-label={label}>
      <Icon name={icon} size={14} />
    </a>
  );
}
