import type { Schema } from "../api/types";
import {
  explainCost,
  formatCompact,
  formatCost,
  formatEstimate,
  formatEstimatedUsd,
  formatUsd,
} from "../ui/format";
import { Stat, Stats } from "../ui/Stat";
import { sum } from "../ui/sum";
import { text } from "./text";

export function Totals({ insights }: { insights: Schema<"Insights"> }) {
  const { usage, cache, compaction, compression } = insights;
  const misses = sum(cache.causes.map((cause) => cause.misses));
  const shortenings = [compaction, compression];
  const shortened = sum(shortenings.map((it) => it.saved_tokens));
  const formatShortened = shortenings.some((it) => it.estimated) ? formatEstimate : formatCompact;
  return (
    <Stats>
      <Stat
        label={text.cost}
        value={formatCost(insights)}
        detail={usage.input_tokens != null && text.inputTokens(formatCompact(usage.input_tokens))}
        hint={explainCost(insights)}
      />
      <Stat
        label={text.lostToMisses}
        value={formatEstimatedUsd(sum(cache.causes.map((cause) => cause.estimated_cost_usd)))}
        detail={misses ? text.misses(misses) : text.noneFound}
      />
      <Stat
        label={text.savedByCaching}
        value={formatUsd(cache.saved_usd)}
        detail={
          usage.cache_read_tokens == null
            ? text.noCacheCounts
            : text.readFromCache(formatCompact(usage.cache_read_tokens))
        }
        hint={text.savedByCachingHint}
      />
      <Stat
        label={text.savedByShortening}
        value={formatEstimatedUsd(sum(shortenings.map((it) => it.estimated_saved_usd)))}
        detail={shortened ? text.tokensRemoved(formatShortened(shortened)) : text.noneFound}
        hint={text.sections.savings.hint}
      />
    </Stats>
  );
}
