import { hrefWith } from "../app/router";
import { InlineText } from "../recorded";
import { Dot } from "../ui/Badge";
import { names, STEP_STATUS_TONES } from "../ui/names";
import { LinkRow, List, Section } from "./layout";
import { text } from "./text";
import type { Step } from "./types";

/** Every try of a model call, if it took more than one. */
export function Attempts({ step }: { step: Step }) {
  const { attempts } = step;
  if (attempts.length === 0) return null;
  const place = attempts.findIndex(({ id }) => id === step.id) + 1;
  return (
    <Section title={text.attempts} hint={text.attempt(place, attempts.length)}>
      <List>
        {attempts.map(({ id, number, status, http_status, error }) => (
          <LinkRow key={id} href={hrefWith({ step: id })} isCurrent={id === step.id}>
            <Dot tone={STEP_STATUS_TONES[status]}>{text.step(number)}</Dot>
            <span class="muted numeric">
              {http_status ? `HTTP ${http_status}` : names.stepStatus[status]}
            </span>
            <span class="muted truncate">{error && <InlineText text={error} />}</span>
          </LinkRow>
        ))}
      </List>
    </Section>
  );
}
