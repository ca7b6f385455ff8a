import type { Schema } from "../api/types";
import { InlineText } from "../recorded";
import { text as contextText } from "../step/context/text";
import {
  formatCompact,
  formatCount,
  formatDuration,
  formatEstimate,
  formatEstimatedUsd,
  joinFacts,
} from "../ui/format";
import { names } from "../ui/names";
import { Finding } from "./Finding";
import { text } from "./text";

export function MissEntry(miss: Schema<"CacheMiss">) {
  const { step, cause, first_changed, idle_ms, estimated_tokens, estimated_cost_usd } = miss;
  return (
    <Finding
      steps={[step]}
      tab="changes"
      name={text.step(step.number)}
      about={contextText.causes[cause]}
      figure={formatEstimatedUsd(estimated_cost_usd)}
    >
      {joinFacts(
        text.sentAgain(formatEstimate(estimated_tokens)),
        first_changed?.message != null && text.fromMessage(first_changed.message),
        text.afterLastCall(formatDuration(idle_ms)),
      )}
    </Finding>
  );
}

export function ChangeEntry({ step, model, difference }: Schema<"CallInsight">) {
  const changes = difference?.changes ?? [];
  const telling = changes.find(({ kind }) => kind !== "added") ?? changes[0];
  const kinds = [...new Set(changes.map(({ kind }) => kind))].map((kind) => {
    const count = changes.filter((change) => change.kind === kind).length;
    return `${contextText.changes[kind]} ×${formatCount(count)}`;
  });
  const summary = joinFacts(
    ...kinds,
    difference?.tools && text.toolsChanged,
    Boolean(difference?.settings.length) && contextText.settingsChanged,
    difference?.new_conversation && text.newConversation,
  );
  return (
    <Finding
      steps={[step]}
      tab="changes"
      name={text.step(step.number)}
      about={summary}
      figure={null}
    >
      <InlineText text={joinFacts(model ?? names.stepKind.model, telling?.excerpt)} />
    </Finding>
  );
}

export function SavingEntry(saving: Schema<"Saving">) {
  const { step, method, name, estimated, tokens_before, tokens_after, calls } = saving;
  const format = estimated ? formatEstimate : formatCompact;
  return (
    <Finding
      steps={[step]}
      name={text.methods[method]}
      about={name === method ? null : name}
      figure={formatEstimatedUsd(saving.estimated_saved_usd)}
    >
      {text.shortened(format(tokens_before), format(tokens_after), calls)}
    </Finding>
  );
}
