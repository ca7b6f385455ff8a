import { formatCount, formatDuration, formatEstimate, formatUsd } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import type { Insight } from "../types";
import { text } from "./text";

/** A cache miss or a compaction, if the call had one. */
export function Findings({ insight: { cache_miss: miss, compaction } }: { insight: Insight }) {
  const count = compaction?.estimated ? formatEstimate : formatCount;
  const extra = miss?.estimated_cost_usd;
  return (
    <>
      {miss && (
        <Notice tone="warning">
          <strong title={miss.summary}>{text.cacheMiss(text.causes[miss.cause])}</strong>
          <p>
            {miss.cause === "expired" && `${text.idle(formatDuration(miss.idle_ms))} `}
            {text.notRead(formatEstimate(miss.estimated_tokens))}{" "}
            {extra != null && text.extraCost(formatUsd(extra))}
          </p>
        </Notice>
      )}
      {compaction && (
        <Notice tone="accent">
          {text.compacted(count(compaction.tokens_before), count(compaction.tokens_after))}
        </Notice>
      )}
    </>
  );
}
