import { Facts, Given } from "../step/layout";
import type { Step } from "../step/types";
import type { Judged } from "./steps";
import { text } from "./text";

/** A step in full has among its attributes what its row is told outright. */
export function judged(step: Step): Judged {
  const { helped, dry_run } = step.attributes ?? {};
  return { ...step, helped: flag(helped), dry_run: flag(dry_run) };
}

export function HealBody({ step }: { step: Step }) {
  const noteTitle = judged(step).dry_run ? text.unsentNote : text.note;
  return (
    <>
      <Given title={text.trigger} value={step.input} isProse />
      <Given title={text.outcome} value={step.output} isProse />
      <Given title={noteTitle} value={step.attributes?.note} />
    </>
  );
}

export function CheckBody({ step }: { step: Step }) {
  const { hard, occasion } = step.attributes ?? {};
  const when = Object.entries(text.occasions).find(([name]) => name === occasion)?.[1];
  return (
    <>
      <Facts
        facts={[
          [text.strictness, flag(hard) !== undefined && (hard ? text.hard : text.soft)],
          [text.occasion, when],
        ]}
      />
      <Given title={text.checked} value={step.input} />
      <Given title={text.output} value={step.output} />
    </>
  );
}

function flag(value: unknown): boolean | undefined {
  return typeof value === "boolean" ? value : undefined;
}
