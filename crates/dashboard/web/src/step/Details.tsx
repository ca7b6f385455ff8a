import { text as traced } from "../processes/text";
import { InlineText } from "../recorded";
import {
  formatCount,
  formatDateTime,
  formatDuration,
  formatPercent,
  formatUsd,
  totalTokens,
} from "../ui/format";
import { names } from "../ui/names";
import { Attributes } from "./Content";
import { type Fact, Facts } from "./layout";
import { text } from "./text";
import type { Step, TabProps } from "./types";

export function Details({ step }: TabProps) {
  return (
    <>
      {step.kind === "model" && <Facts title={text.usage} facts={usageFacts(step)} />}
      <Facts title={text.call} facts={callFacts(step)} />
      <Facts title={text.panel} facts={stepFacts(step)} />
      {step.sightings.map((sighting, index) => (
        <Facts
          key={index}
          title={text.seenBy(names.source[sighting.source])}
          facts={sightingFacts(sighting)}
        />
      ))}
      <Attributes step={step} />
    </>
  );
}

function usageFacts({ usage, estimated_usage, usage_is_partial, cost_usd }: Step): Fact[] {
  const count = (tokens?: number | null) => tokens != null && formatCount(tokens);
  const part = (tokens?: number | null, whole?: number | null) =>
    tokens && whole ? `${formatCount(tokens)} (${formatPercent(tokens / whole)})` : count(tokens);
  const total = (name: "input_tokens" | "output_tokens") => {
    const estimate = count(estimated_usage?.[name]);
    return count(usage?.[name]) || (estimate ? text.estimated(estimate) : text.notReported);
  };
  const noCost = totalTokens(usage) === null ? text.notReported : text.unpriced;
  return [
    [text.inputTokens, total("input_tokens")],
    [text.cacheRead, part(usage?.cache_read_tokens, usage?.input_tokens)],
    [text.cacheWrite, part(usage?.cache_write_tokens, usage?.input_tokens)],
    [text.outputTokens, total("output_tokens")],
    [text.reasoningTokens, part(usage?.reasoning_tokens, usage?.output_tokens)],
    [text.listPrice, cost_usd == null ? noCost : formatUsd(cost_usd)],
    [text.note, usage_is_partial && text.partialHint],
  ];
}

function callFacts(step: Step): Fact[] {
  return [
    [text.model, recorded(step.model)],
    [text.provider, recorded(step.provider)],
    ["API", recorded(step.api)],
    ["URL", recorded(step.url)],
    [text.httpStatus, step.http_status],
    [text.errorCode, recorded(step.error_code)],
    [text.finishReason, recorded(step.finish_reason)],
    [text.streamed, step.streamed != null && (step.streamed ? text.yes : text.no)],
    [text.firstToken, step.first_token_ms != null && formatDuration(step.first_token_ms)],
    [text.attempts, step.attempts.length > 0 && formatCount(step.attempts.length)],
    [text.callId, recorded(step.call_id)],
  ];
}

function stepFacts(step: Step): Fact[] {
  const sources = step.sources.map((source) => names.source[source]);
  return [
    [text.status, step.incomplete ? traced.incomplete : names.stepStatus[step.status]],
    [text.started, formatDateTime(step.started_at)],
    [text.took, formatDuration(step.duration_ms)],
    [text.task, step.task?.title && <InlineText text={step.task.title} />],
    [text.sources, sources.join(", ") || text.inferred],
    [text.process, step.pid],
    ["ID", recorded(step.id)],
  ];
}

function sightingFacts({ ids, usage }: Step["sightings"][number]): Fact[] {
  const [input, output] = [formatCount(usage?.input_tokens), formatCount(usage?.output_tokens)];
  return [
    [text.usage, totalTokens(usage) === null ? text.notReported : text.inAndOut(input, output)],
    [text.responseId, recorded(ids.response)],
    [text.requestId, recorded(ids.request)],
    ["Trace", recorded(ids.trace)],
    ["Span", recorded(ids.span)],
  ];
}

function recorded(value: string | null | undefined) {
  return (
    value && (
      <code>
        <InlineText text={value} />
      </code>
    )
  );
}
