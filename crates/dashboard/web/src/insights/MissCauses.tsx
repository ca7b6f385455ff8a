import type { Schema } from "../api/types";
import { text as contextText } from "../step/context/text";
import { formatEstimate, formatEstimatedUsd } from "../ui/format";
import styles from "./Insights.module.css";
import { text } from "./text";

export function MissCauses({ causes }: { causes: Schema<"CauseTotal">[] }) {
  const isPriced = causes.every((it) => it.estimated_cost_usd != null);
  const sizes = causes.map((it) => (isPriced ? it.estimated_cost_usd : it.estimated_tokens) ?? 0);
  const most = Math.max(...sizes) || 1;
  return (
    <ul class={styles.causes} aria-label={text.byCause}>
      {causes.map(({ cause, misses, estimated_tokens, estimated_cost_usd }, index) => (
        <li key={cause}>
          <span class="truncate">{contextText.causes[cause]}</span>
          <i
            style={{ width: `${(100 * (sizes[index] ?? 0)) / most}%` }}
            title={text.sentAgain(formatEstimate(estimated_tokens))}
          />
          <span class="muted">{text.misses(misses)}</span>
          <span>{formatEstimatedUsd(estimated_cost_usd)}</span>
        </li>
      ))}
    </ul>
  );
}
