import type { ComponentChildren } from "preact";
import type { Answer } from "../api/types";
import { Replayed } from "../compare/links";
import { Verdict } from "../healing/badges";
import { judged } from "../healing/bodies";
import { InlineText } from "../recorded";
import { Badge } from "../ui/Badge";
import {
  formatCompact,
  formatDateTime,
  formatDuration,
  formatTime,
  totalTokens,
} from "../ui/format";
import { Icon } from "../ui/Icon";
import { names } from "../ui/names";
import { Cost } from "../ui/values";
import { iconOf, titleOf } from "./looks";
import styles from "./StepPanel.module.css";
import { text } from "./text";
import type { Step } from "./types";

export type CostBasis = Answer<"/sessions/{id}">["cost_basis"];

interface Props {
  step: Step;
  costBasis: CostBasis | undefined;
}

/** `children` are what can be done with the step. */
export function Heading({ step, costBasis, children }: Props & { children: ComponentChildren }) {
  const { kind, thread } = step;
  return (
    <header class={styles.heading}>
      <div>
        <Icon name={iconOf(step)} />
        <h2 class="truncate">
          <InlineText
            text={step.name === kind ? names.stepKind[kind] : (titleOf(step) ?? step.name)}
          />
        </h2>
        <Verdict step={judged(step)} />
        {thread && thread.kind !== "main" && <Badge>{text.threads[thread.kind]}</Badge>}
        {step.replayed && <Replayed />}
        {step.derived && (
          <Badge tone="warning" title={text.derivedHint}>
            {text.derived}
          </Badge>
        )}
        {children}
      </div>
      <p>
        <span>
          {text.step(step.number)} · {names.stepKind[kind]}
        </span>
        <span title={formatDateTime(step.started_at)}>{formatTime(step.started_at)}</span>
        {step.duration_ms != null && <span>{formatDuration(step.duration_ms)}</span>}
        {kind === "model" && <Spending step={step} costBasis={costBasis} />}
      </p>
    </header>
  );
}

function Spending({ step, costBasis }: Props) {
  const { usage, cost_usd } = step;
  if (totalTokens(usage) === null) return <span>{text.noUsage}</span>;
  return (
    <>
      <span>
        {text.inAndOut(formatCompact(usage?.input_tokens), formatCompact(usage?.output_tokens))}
        {step.usage_is_partial && ` (${text.partial})`}
      </span>
      <Cost of={{ cost_usd, unpriced_calls: Number(cost_usd == null), cost_basis: costBasis }} />
    </>
  );
}
