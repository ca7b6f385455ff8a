import type { ComponentType } from "preact";
import { CheckBody, HealBody } from "../healing/bodies";
import { ProcessBody } from "../processes/ProcessBody";
import { text as traced } from "../processes/text";
import { Absent, Parts, RecordedText, RecordedValue } from "../recorded";
import { Badge } from "../ui/Badge";
import type { StepKind } from "../ui/names";
import { Attempts } from "./Attempts";
import { Facts, Given } from "./layout";
import { text } from "./text";
import type { Step, TabProps } from "./types";

type Props = { step: Step };

const BODIES: Partial<Record<StepKind, ComponentType<Props>>> = {
  model: Reply,
  tool: ToolCall,
  approval: Approval,
  decision: Decision,
  heal: HealBody,
  check: CheckBody,
  thought: ({ step }) => <InAndOut step={step} names={[text.input, text.thought]} isProse />,
  state_change: ({ step }) => <InAndOut step={step} names={[text.from, text.to]} />,
};

/** What a step did, in the terms of its kind. */
export function Content({ step }: TabProps) {
  if (step.process) return <ProcessBody step={step} process={step.process} />;
  const Body = BODIES[step.kind] ?? InAndOut;
  const hasOwnError = step.error && step.error !== step.result;
  return (
    <>
      {hasOwnError && (
        <RecordedText title={errorTitle(step)} text={step.error ?? ""} isError fileName="error" />
      )}
      <Body step={step} />
    </>
  );
}

function errorTitle({ http_status }: Step): string {
  return http_status && http_status >= 400 ? `${text.error} · HTTP ${http_status}` : text.error;
}

function Reply({ step }: Props) {
  return (
    <>
      <Parts parts={step.reply} title={text.reply} isProse isUnfolded fileName="reply" />
      {step.reply.length === 0 && !step.error && (
        <Absent>{step.incomplete ? traced.incompleteMeans : text.noReply}</Absent>
      )}
      <Attempts step={step} />
    </>
  );
}

function ToolCall({ step }: Props) {
  const { arguments: given, result, result_parts, status } = step;
  const parts = result_parts ?? (result == null ? [] : [{ type: "text", text: result } as const]);
  return (
    <>
      {given == null ? (
        <Absent title={text.arguments}>{text.notGiven}</Absent>
      ) : (
        <RecordedValue title={text.arguments} value={given} fileName="arguments" />
      )}
      {parts.length === 0 ? (
        <Absent title={text.result}>
          {status === "unanswered" ? text.noneSeen : text.notGiven}
        </Absent>
      ) : (
        <Parts
          parts={parts}
          title={text.result}
          isError={status === "error"}
          isUnfolded
          fileName="result"
        />
      )}
      <Given title={text.input} value={step.input} />
      <Given title={text.output} value={step.output} />
    </>
  );
}

function Approval({ step }: Props) {
  const { decision } = step;
  const tone = decision === "approved" ? "success" : "danger";
  const answer = decision ? <Badge tone={tone}>{text.decisions[decision]}</Badge> : text.noneSeen;
  return (
    <>
      <Facts facts={[[text.answer, answer]]} />
      <Given title={text.input} value={step.input} />
      <Given title={text.output} value={step.output} />
      <Attributes step={step} />
    </>
  );
}

function Decision({ step }: Props) {
  return (
    <>
      <Given title={text.input} value={step.input} />
      <Given title={text.chosen} value={step.output} />
      <Given title={text.reason} value={step.attributes?.reason} isProse />
      <Given title={text.alternatives} value={step.attributes?.alternatives} />
    </>
  );
}

function InAndOut({
  step,
  names,
  isProse,
}: Props & { names?: [string, string]; isProse?: boolean }) {
  const [before, after] = names ?? [text.input, text.output];
  if (step.input == null && step.output == null) {
    return step.attributes ? <Attributes step={step} /> : <Absent>{text.noContent}</Absent>;
  }
  return (
    <>
      <Given title={before} value={step.input} />
      <Given title={after} value={step.output} isProse={isProse} />
    </>
  );
}

export function Attributes({ step }: Props) {
  return <Given title={text.attributes} value={step.attributes} />;
}
