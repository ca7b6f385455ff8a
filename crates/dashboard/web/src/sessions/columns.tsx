import type { Schema } from "../api/types";
import { text as compared } from "../compare/text";
import { Pin } from "../marks/MarkButtons";
import { InlineText } from "../recorded";
import { Badge, StatusDot } from "../ui/Badge";
import {
  formatCompact,
  formatCount,
  formatDuration,
  joinFacts,
  sessionDuration,
  sessionTitle,
  totalTokens,
} from "../ui/format";
import { Icon } from "../ui/Icon";
import { interruptionName } from "../ui/interruptionTypes";
import { interruptionHref } from "../ui/links";
import { SEVERITY_TONES } from "../ui/names";
import type { Column } from "../ui/Table";
import { Cost, RelativeTime } from "../ui/values";
import styles from "./Sessions.module.css";
import { text } from "./text";

type Session = Schema<"SessionRow">;

export const SORTS = [
  "started",
  "active",
  "cost",
  "tokens",
  "duration",
  "steps",
  "interruptions",
] as const;
export type Sort = (typeof SORTS)[number];

export function columns(sortedBy: Sort): Column<Session, Sort>[] {
  const [sort, time] =
    sortedBy === "active"
      ? (["active", "last_seen_at"] as const)
      : (["started", "started_at"] as const);
  return [
    { header: text.session, cell: name },
    { header: text.status, width: 104, cell: ({ status }) => <StatusDot status={status} /> },
    { header: text.interruptions, sort: "interruptions", width: 184, cell: worstInterruption },
    { ...figure("steps", 68, calls), hint: text.callsHint, isOptional: true },
    { ...figure("tokens", 80, ({ usage }) => formatCompact(totalTokens(usage))), isOptional: true },
    figure("cost", 128, cost),
    { ...figure("duration", 112, duration), isOptional: true },
    figure(sort, 128, (session) => <RelativeTime time={session[time]} />),
  ];
}

function figure(sort: Sort, width: number, cell: Column<Session>["cell"]): Column<Session, Sort> {
  return { header: text[sort], sort, width, cell, isNumeric: true };
}

function calls({ model_calls, tool_calls }: Session) {
  return formatCount(model_calls + tool_calls);
}

function duration(session: Session) {
  return formatDuration(sessionDuration(session) || null);
}

function name(session: Session) {
  const { agent, models, folder, branch } = session;
  return (
    <span class={styles.name}>
      <span>
        {session.pinned && <Pin />}
        <strong class="truncate">
          <InlineText text={sessionTitle(session)} />
        </strong>
        {session.replay_of && <Badge tone="accent">{compared.replay}</Badge>}
      </span>
      <small class="truncate">
        {joinFacts(agent, models.join(", "), folder?.split(/[/\\]/).findLast(Boolean), branch) ||
          session.id}
      </small>
    </span>
  );
}

function worstInterruption({ worst, interruptions }: Session) {
  if (!worst) return null;
  return (
    <a class={styles.worst} href={interruptionHref(worst)} title={worst.summary}>
      <Badge tone={worst.resolution ? "neutral" : SEVERITY_TONES[worst.severity]}>
        {worst.resolution && <Icon name="check" size={12} />}
        {interruptionName(worst.type)}
      </Badge>
      {interruptions > 1 && `+${formatCount(interruptions - 1)}`}
    </a>
  );
}

function cost(session: Session) {
  const ratio = formatCount(Math.round(session.cost_ratio ?? 0));
  return (
    <span class={styles.cost}>
      {session.is_outlier && (
        <Badge tone="serious" title={text.outlier(ratio)}>
          {ratio}×
        </Badge>
      )}
      <Cost of={session} />
    </span>
  );
}
