import type { Schema } from "../api/types";
import { useQuery } from "../api/useQuery";
import { InlineText, Rationed } from "../recorded";
import { Badge } from "../ui/Badge";
import { Entries, Entry } from "../ui/Entries";
import { Icon } from "../ui/Icon";
import { stepHref } from "../ui/links";
import { names, STEP_KIND_ICONS, STEP_STATUS_TONES } from "../ui/names";
import { Loaded } from "../ui/states";
import styles from "./Interruptions.module.css";
import type { Interruption } from "./inbox";
import { text } from "./text";

const STEPS_AT_ONCE = 6;
const EXCERPT_LENGTH = 300;

export function Evidence({ interruption }: { interruption: Interruption }) {
  const { session_id: id, steps } = interruption;
  const params = { path: { id }, query: { steps: steps.join(), length: EXCERPT_LENGTH } };
  const excerpts = useQuery("/sessions/{id}/excerpts", steps.length > 0 ? params : null, {
    follows: { session: id },
  });
  if (steps.length === 0) return null;
  return (
    <section class={styles.evidence} aria-label={text.evidence}>
      <Loaded query={excerpts}>
        {(found) => (
          <Rationed items={found.excerpts} portion={STEPS_AT_ONCE} frame={Entries}>
            {(step) => <Step key={step.id} step={step} of={interruption} />}
          </Rationed>
        )}
      </Loaded>
    </section>
  );
}

function Step({ step, of }: { step: Schema<"Excerpt">; of: Interruption }) {
  const { id, kind, name, status, headline, result } = step;
  const heading = (
    <>
      <Icon name={STEP_KIND_ICONS[kind]} size={14} />
      <strong>
        <InlineText text={name} />
      </strong>
      {status !== "ok" && (
        <Badge tone={STEP_STATUS_TONES[status]}>{names.stepStatus[status]}</Badge>
      )}
      <span class="truncate">
        <InlineText text={headline ?? ""} />
      </span>
    </>
  );
  const aside = id === of.step_id && of.steps.length > 1 && (
    <Badge tone="accent">{text.showedHere}</Badge>
  );
  return (
    <Entry href={stepHref(of.session_id, id)} heading={heading} aside={aside}>
      {result && (
        <code>
          <InlineText text={result.text} />
        </code>
      )}
    </Entry>
  );
}
