import { mayChange } from "../api/standing";
import { setParams } from "../app/router";
import { InlineText } from "../recorded";
import { Button } from "../ui/Button";
import { formatCompact, formatRelative, joinFacts } from "../ui/format";
import { interruptionHref } from "../ui/links";
import { Toolbar } from "../ui/Page";
import { RelativeTime } from "../ui/values";
import { RulingButtons } from "./actions";
import { Evidence } from "./Evidence";
import styles from "./Interruptions.module.css";
import type { Interruption } from "./inbox";
import { noting } from "./NoteDialog";
import { text } from "./text";

interface Props {
  interruption: Interruption;
  /** It shows its evidence, and the keys act on it. */
  isChosen: boolean;
}

export function InterruptionRow({ interruption, isChosen }: Props) {
  const { id, summary } = interruption;
  return (
    <article class={styles.interruption} aria-current={isChosen}>
      <div>
        <a class={styles.sentence} href={interruptionHref(interruption)} data-choice="interruption">
          <InlineText text={summary} />
        </a>
        <Facts interruption={interruption} />
        <Resolution interruption={interruption} />
      </div>
      <Toolbar>
        {!isChosen && (
          <Button
            variant="quiet"
            onClick={() => setParams({ interruption: id }, { replace: true })}
          >
            {text.evidence}
          </Button>
        )}
        <RulingButtons target={interruption} isQuiet={!isChosen} />
      </Toolbar>
      {isChosen && <Evidence interruption={interruption} />}
    </article>
  );
}

function Facts({ interruption }: { interruption: Interruption }) {
  const { agent, session_title, count, wasted_tokens, last_at } = interruption;
  const facts = joinFacts(
    agent,
    session_title,
    count > 1 && text.times(count),
    Boolean(wasted_tokens) && text.wasted(formatCompact(wasted_tokens)),
  );
  return (
    <p class="muted">
      <InlineText text={facts && `${facts} · `} />
      <RelativeTime time={last_at} />
    </p>
  );
}

function Resolution({ interruption: { id, resolution } }: { interruption: Interruption }) {
  if (!resolution) return null;
  const { as: state, at, note } = resolution;
  const edit = () => {
    noting.value = { ids: [id], state, note };
  };
  return (
    <p class={styles.resolution}>
      <span class="muted">{joinFacts(text.states[state], formatRelative(at))}</span>{" "}
      {note && <q>{note}</q>}{" "}
      {mayChange() && (
        <button type="button" onClick={edit}>
          {note ? text.editNote : text.addNote}
        </button>
      )}
    </p>
  );
}
