import type { Schema } from "../api/types";
import { UNSCOPED } from "../app/scope";
import { InlineText } from "../recorded";
import { Badge, Dot } from "../ui/Badge";
import { Card } from "../ui/Card";
import { formatCount, formatDateTime, formatRelative } from "../ui/format";
import { pageHref, sessionsHref } from "../ui/links";
import { names } from "../ui/names";
import { Pager, paging } from "../ui/Pager";
import { Empty } from "../ui/states";
import { type Column, Table } from "../ui/Table";
import { RelativeTime } from "../ui/values";
import styles from "./Agents.module.css";
import { Mishaps } from "./Mishaps";
import { text } from "./text";

type Agent = Schema<"AgentState">;

export function AgentTable({ agents }: { agents: Agent[] }) {
  const { offset, limit } = paging();
  return (
    <>
      <Card title={text.sources} hint={text.sourcesHint} isFlush>
        {agents.length === 0 ? (
          <Empty icon="agent" title={text.noAgents}>
            <a href={pageHref("/")}>{text.howToStart}</a>
          </Empty>
        ) : (
          <Table
            label={text.sources}
            columns={columns()}
            rows={agents.slice(offset, offset + limit)}
            rowKey={({ name }) => name ?? ""}
            rowHref={({ name }) => (name ? sessionsHref({ ...UNSCOPED, agent: name }) : undefined)}
          />
        )}
      </Card>
      <Pager total={agents.length} />
    </>
  );
}

function columns(): Column<Agent>[] {
  const figure = { isNumeric: true, width: 88 };
  return [
    { header: text.agent, width: 200, cell: name },
    { header: text.deliveries, cell: sources },
    { ...figure, header: text.live, width: 64, cell: live },
    { ...figure, header: text.sessions, cell: (it) => formatCount(it.sessions) },
    {
      ...figure,
      header: text.dropped,
      hint: text.droppedHint,
      cell: (it) => <Mishaps count={it.dropped_calls} />,
    },
    {
      ...figure,
      header: text.lastSeen,
      width: 120,
      isOptional: true,
      cell: (it) => <RelativeTime time={it.last_seen_at} />,
    },
  ];
}

function name({ name }: Agent) {
  if (!name) return <span class="muted">{text.unnamed}</span>;
  return (
    <strong class={styles.name}>
      <InlineText text={name} />
    </strong>
  );
}

function sources({ sources }: Agent) {
  return (
    <span class={styles.sources}>
      {sources.map(({ source, steps, last_at }) => (
        <span key={source} title={formatDateTime(last_at)}>
          <Badge>{names.source[source]}</Badge>{" "}
          <span class="muted">{text.delivered(steps, formatRelative(last_at))}</span>
        </span>
      ))}
    </span>
  );
}

function live({ live_sessions: count }: Agent) {
  return count > 0 ? <Dot tone="accent">{formatCount(count)}</Dot> : <span class="muted">0</span>;
}
