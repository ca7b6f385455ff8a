import { useMemo } from "preact/hooks";
import type { Schema } from "../api/types";
import { language } from "../app/language";
import { periodParams } from "../app/period";
import { choiceParam, setParams } from "../app/router";
import { Card } from "../ui/Card";
import { optionsOf } from "../ui/fields";
import { formatCompact, formatRoundUsd, formatUsd } from "../ui/format";
import { sessionsHref } from "../ui/links";
import { Empty } from "../ui/states";
import { sum } from "../ui/sum";
import { Segmented } from "../ui/Tabs";
import { text as uiText } from "../ui/text";
import { Bars } from "./Bars";
import { Key } from "./Key";
import { layersOf } from "./layers";
import styles from "./Spending.module.css";
import { text } from "./text";

const MEASURES = {
  cost: { field: "cost_usd", format: formatUsd, formatTick: formatRoundUsd },
  tokens: { field: "tokens", format: formatCompact, formatTick: formatCompact },
} as const;

export function Spending({ overview }: { overview: Schema<"Overview"> }) {
  const measure =
    choiceParam("measure", ["cost", "tokens"]) ?? (overview.total.cost_usd ? "cost" : "tokens");
  const by = choiceParam("by", ["agent", "model"]) ?? "agent";
  const measures = optionsOf({ cost: text.cost, tokens: text.tokens });
  const groupings = optionsOf({ agent: text.byAgent, model: text.byModel });
  const actions = (
    <>
      <Segmented
        label={text.measure}
        value={measure}
        options={measures}
        onChange={(measure) => setParams({ measure })}
      />
      <Segmented
        label={text.groupBy}
        value={by}
        options={groupings}
        onChange={(by) => setParams({ by })}
      />
    </>
  );
  return (
    <Card title={text.spending} actions={actions}>
      <Breakdown overview={overview} measure={measure} by={by} />
    </Card>
  );
}

interface Props {
  overview: Schema<"Overview">;
  measure: keyof typeof MEASURES;
  by: "agent" | "model";
}

function Breakdown({ overview, measure, by }: Props) {
  const { field, format, formatTick } = MEASURES[measure];
  const series = overview[`by_${by}`];
  const layers = useMemo(() => layersOf(series, field), [series, field, language.value]);
  const before = overview.previous?.[field];
  const previous = before?.some(Boolean) ? before : undefined;
  if (!previous && !layers.some((layer) => layer.total)) {
    const isUnpriced = measure === "cost" && overview.total.unpriced_calls > 0;
    return <Empty title={isUnpriced ? text.noPrices : text.noSpending} />;
  }
  return (
    <div class={styles.spending}>
      <Bars
        axis={overview}
        layers={layers}
        previous={previous}
        format={format}
        formatTick={formatTick}
        sort={measure}
      />
      <div class={styles.legend}>
        {layers.map(({ label, key, color, total }) => (
          <Key
            key={color}
            label={label}
            color={color}
            value={total == null ? uiText.unpriced : format(total)}
            href={key && sessionsHref({ [by]: key, sort: measure })}
          />
        ))}
        {previous && (
          <Key
            label={text.previous}
            value={format(sum(previous))}
            href={sessionsHref({ ...periodParams(overview.previous?.period), sort: measure })}
          />
        )}
      </div>
    </div>
  );
}
