import type { Schema } from "../api/types";
import { InlineText } from "../recorded";
import { Badge } from "../ui/Badge";
import { formatEstimate, formatEstimatedUsd, joinFacts } from "../ui/format";
import { Finding } from "./Finding";
import { text } from "./text";

/** The server spells out each invisible character, which would fill the line. */
const LONG_RUN = /((?:<U\+\w+>){3})(?:<U\+\w+>)+/g;

export function ErrorEntry({ tool, shape, example, count, sessions, steps }: Schema<"ErrorGroup">) {
  return (
    <Finding
      steps={steps}
      count={count}
      name={tool}
      about={shape ?? text.noErrorText}
      figure={text.times(count)}
    >
      <InlineText text={joinFacts(text.sessions(sessions), example !== shape && example)} />
    </Finding>
  );
}

export function RetryEntry(retries: Schema<"RetriedTool">) {
  const { tool, calls, retried, gave_up, tries, most_tries, steps } = retries;
  return (
    <Finding steps={steps} count={tries} name={tool} figure={text.times(retried)}>
      {joinFacts(
        text.mostTries(most_tries),
        gave_up > 0 && text.gaveUp(gave_up),
        text.callsInAll(calls),
      )}
    </Finding>
  );
}

export function ReadEntry({
  tool,
  target,
  reads,
  estimated_tokens,
  steps,
}: Schema<"RepeatedRead">) {
  return (
    <Finding
      steps={steps}
      count={reads}
      name={tool}
      about={shortened(target)}
      figure={text.times(reads)}
    >
      {estimated_tokens != null && text.readAgain(formatEstimate(estimated_tokens))}
    </Finding>
  );
}

export function ResultEntry(result: Schema<"CostlyResult">) {
  const { step, tool, target, calls, estimated_tokens, estimated_total_tokens } = result;
  const figure = formatEstimatedUsd(result.estimated_cost_usd);
  return (
    <Finding steps={[step]} name={tool} about={shortened(target)} figure={figure}>
      {text.carried(
        formatEstimate(estimated_tokens),
        calls,
        formatEstimate(estimated_total_tokens),
      )}
    </Finding>
  );
}

export function InvisibleEntry(found: Schema<"Invisible">) {
  const { step, tool, kind, count, excerpt, hidden_text } = found;
  const figure = (
    <Badge tone={hidden_text ? "danger" : "warning"}>
      {text.invisible[kind]} ×{count}
    </Badge>
  );
  return (
    <Finding
      steps={[step]}
      name={tool}
      about={hidden_text && text.spells(hidden_text)}
      figure={figure}
    >
      <InlineText text={excerpt.replace(LONG_RUN, "$1…")} />
    </Finding>
  );
}

/** The end of a long path says most, and is what an ellipsis would hide. */
function shortened(target: string | null): string | undefined {
  return target?.replace(/^\/(?:[^/\s]+\/){2,}([^/\s]+\/[^/\s]+)$/, "…/$1");
}
