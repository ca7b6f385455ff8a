import { param } from "../app/router";
import { InlineText } from "../recorded";
import { StatusDot } from "../ui/Badge";
import { formatDateTime, joinFacts, sessionTitle } from "../ui/format";
import { Icon } from "../ui/Icon";
import { diffHref, sessionHref } from "../ui/links";
import { useTitle } from "../ui/Page";
import styles from "./Compare.module.css";
import { ReplayOf } from "./links";
import { text } from "./text";
import { type Diff, letterOf, SIDES, type Side } from "./types";

export function Heading({ diff }: { diff: Diff }) {
  const [a, b] = [diff.a.session.id, diff.b.session.id];
  useTitle(text.comparison);
  return (
    <header class={styles.heading}>
      <div class={styles.title}>
        <h1>{text.comparison}</h1>
        <a href={diffHref(b, a, { view: param("view"), step: param("step") })}>
          <Icon name="swap" size={14} />
          {text.swap}
        </a>
        <a href={diffHref(a)}>{text.changeOther}</a>
      </div>
      {SIDES.map((side) => (
        <Session key={side} side={side} diff={diff} />
      ))}
    </header>
  );
}

function Session({ side, diff }: { side: Side; diff: Diff }) {
  const { session } = diff[side];
  return (
    <div class={styles.session}>
      <Letter side={side} />
      <a class="truncate" href={sessionHref(session.id)}>
        <InlineText text={sessionTitle(session)} />
      </a>
      <StatusDot status={session.status} />
      <ReplayOf session={session} />
      <small class="muted truncate">
        <InlineText
          text={joinFacts(session.agent, formatDateTime(session.started_at), session.id)}
        />
      </small>
    </div>
  );
}

export function Letter({ side }: { side: Side }) {
  return <b class={styles.letter}>{letterOf(side)}</b>;
}
