import type { ComponentChildren } from "preact";
import { InlineText, Rationed } from "../../recorded";
import {
  formatCount,
  formatEstimate,
  formatEstimatedUsd,
  formatPercent,
  UNKNOWN,
} from "../../ui/format";
import { sum } from "../../ui/sum";
import { Section } from "../layout";
import type { Insight, Share } from "../types";
import styles from "./context.module.css";
import { groupShares } from "./shares";
import { text } from "./text";

const LARGEST_TOOLS = 3;
const TOOLS_AT_ONCE = 50;

/** What filled a call's context. */
export function Composition({ insight }: { insight: Insight }) {
  if (!insight.composition.some((share) => share.estimated_tokens)) return null;
  const reported =
    insight.input_tokens != null && text.reportedInput(formatCount(insight.input_tokens));
  return (
    <Section title={text.composition} hint={reported || text.allEstimated}>
      <Shares composition={insight.composition} />
    </Section>
  );
}

export function Shares({ composition }: { composition: Share[] }) {
  const groups = groupShares(composition);
  const total = sum(groups.map(({ tokens }) => tokens)) ?? 0;
  return (
    <>
      <div class={styles.bar} aria-hidden="true">
        {groups.map(
          ({ component, tokens }) =>
            Boolean(tokens) && (
              <span key={component} class={styles[component]} style={{ flexGrow: `${tokens}` }} />
            ),
        )}
      </div>
      <div class={styles.legend}>
        {groups.map(({ component, tokens, usd, tools }) => (
          <div key={component}>
            <Amounts tokens={tokens} usd={usd} total={total}>
              <i class={styles[component]} />
              <span title={text.components[component].hint}>{text.components[component].name}</span>
            </Amounts>
            <Rationed items={tools} first={LARGEST_TOOLS} portion={TOOLS_AT_ONCE}>
              {({ tool, estimated_tokens, estimated_cost_usd }) => (
                <Amounts
                  key={tool}
                  tokens={estimated_tokens}
                  usd={estimated_cost_usd}
                  total={total}
                >
                  <i />
                  <span class="muted">
                    <InlineText text={tool ?? ""} />
                  </span>
                </Amounts>
              )}
            </Rationed>
          </div>
        ))}
      </div>
    </>
  );
}

interface AmountsProps {
  tokens: number | null | undefined;
  usd: number | null | undefined;
  total: number;
  children: ComponentChildren;
}

function Amounts({ tokens, usd, total, children }: AmountsProps) {
  return (
    <div class={styles.amounts}>
      <span class="truncate">{children}</span>
      <span title={text.estimateHint}>{formatEstimate(tokens)}</span>
      <span class="muted">{tokens == null ? UNKNOWN : formatPercent(tokens / total)}</span>
      <span class="muted" title={text.estimateHint}>
        {usd != null && formatEstimatedUsd(usd)}
      </span>
    </div>
  );
}
