import { useQuery } from "../api/useQuery";
import { useKeys } from "../app/keys";
import { navigate } from "../app/router";
import { InlineText } from "../recorded";
import { SeverityBadge } from "../ui/Badge";
import { Card } from "../ui/Card";
import { formatCompact, joinFacts } from "../ui/format";
import { explainInterruption, interruptionName } from "../ui/interruptionTypes";
import { stepHref } from "../ui/links";
import { Toolbar } from "../ui/Page";
import { Pager, paging } from "../ui/Pager";
import { Loaded } from "../ui/states";
import { RulingButtons, rulingKeys } from "./actions";
import { InterruptionRow } from "./InterruptionRow";
import styles from "./Interruptions.module.css";
import { type Cause, causeQuery, type Interruption } from "./inbox";
import { text } from "./text";
import { useChoice } from "./useChoice";

export function CauseDetail({ cause }: { cause: Cause }) {
  const list = useQuery("/interruptions", { query: { ...causeQuery(cause), ...paging() } });
  useKeys(text.causes, rulingKeys(causeQuery(cause)));
  return (
    <div class={styles.detail}>
      <Card isFlush>
        <Heading cause={cause} />
        <Loaded query={list}>{({ interruptions }) => <List found={interruptions} />}</Loaded>
      </Card>
      {list.data && <Pager total={list.data.total} />}
    </div>
  );
}

function Heading({ cause }: { cause: Cause }) {
  const { type, subject, severity, interruptions, occurrences, sessions, wasted_tokens } = cause;
  return (
    <header class={styles.heading}>
      <div>
        <h2>
          <span>{interruptionName(type)}</span>{" "}
          {subject && (
            <span class="muted truncate">
              <InlineText text={subject} />
            </span>
          )}{" "}
          <SeverityBadge severity={severity} />
        </h2>
        <p>{explainInterruption(type)}</p>
        <p class="muted">
          {joinFacts(
            text.inSessions(interruptions, sessions),
            occurrences > interruptions && text.times(occurrences),
            Boolean(wasted_tokens) && text.wasted(formatCompact(wasted_tokens)),
          )}
        </p>
      </div>
      {interruptions > 1 && (
        <Toolbar>
          <RulingButtons target={causeQuery(cause)} />
        </Toolbar>
      )}
    </header>
  );
}

function List({ found }: { found: Interruption[] }) {
  const { chosen, move } = useChoice("interruption", found, ({ id }) => id);
  const openStep = () => chosen && navigate(stepHref(chosen.session_id, chosen.step_id));
  useKeys(text.interruption, [
    { keys: ["n"], label: text.next, run: () => move(1) },
    { keys: ["p"], label: text.previous, run: () => move(-1) },
    { keys: ["Enter"], label: text.openStep, run: openStep },
    ...rulingKeys(chosen),
  ]);
  return found.map((it) => (
    <InterruptionRow key={it.id} interruption={it} isChosen={it === chosen} />
  ));
}
