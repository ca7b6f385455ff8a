import type { Schema } from "../api/types";
import { cpuOf, Liveness, memoryOf, whereOf } from "../processes/health";
import { text } from "../processes/text";
import { InlineText } from "../recorded";
import { Card } from "../ui/Card";
import { formatCount, joinFacts, UNKNOWN } from "../ui/format";
import { sessionHref } from "../ui/links";
import { type Column, Table } from "../ui/Table";
import styles from "./Agents.module.css";
import { Mishaps } from "./Mishaps";
import { text as agentsText } from "./text";

type Agent = Schema<"TracedAgent">;

export function Traced({ agents }: { agents: Agent[] }) {
  if (agents.length === 0) return null;
  return (
    <Card title={text.traced} hint={text.tracedHint} isFlush>
      <Table
        label={text.traced}
        columns={columns()}
        rows={agents}
        rowKey={({ session }) => session.id}
        rowHref={({ session }) => sessionHref(session.id, { view: "timeline" })}
      />
    </Card>
  );
}

function columns(): Column<Agent>[] {
  const figure = { isNumeric: true, width: 80 };
  return [
    { header: text.agent, cell: identity },
    {
      header: text.state,
      width: 132,
      cell: ofVitals((vitals, { session }) => <Liveness {...{ session, vitals }} />),
    },
    { ...figure, header: text.cpu, hint: text.cpuMeans, width: 140, cell: ofVitals(cpuOf) },
    {
      ...figure,
      header: text.memory,
      hint: text.memoryMeans,
      width: 210,
      cell: ofVitals(memoryOf),
    },
    {
      ...figure,
      header: text.processes,
      width: 92,
      isOptional: true,
      cell: ofVitals(({ alive, processes }) => (alive ? formatCount(processes) : UNKNOWN)),
    },
    {
      ...figure,
      header: text.lost,
      hint: text.lostMeans,
      cell: ofVitals((it) => <Mishaps count={it.lost_events} />),
    },
    { ...figure, header: text.crashes, cell: (it) => <Mishaps count={it.crashes} /> },
  ];
}

function ofVitals<Shown>(show: (vitals: Schema<"VitalsView">, agent: Agent) => Shown) {
  return (agent: Agent) => agent.session.vitals && show(agent.session.vitals, agent);
}

function identity({ session }: Agent) {
  const { agent, title, pid, user } = session;
  const where = joinFacts(pid != null && `PID ${pid}`, user, whereOf(session));
  return (
    <span title={joinFacts(title, where)}>
      <span class={`${styles.line} truncate`}>
        <strong class={styles.name}>
          <InlineText text={agent ?? agentsText.unnamed} />
        </strong>{" "}
        {title && <InlineText text={title} />}
      </span>
      <small class={`${styles.line} muted truncate`}>
        <InlineText text={where} />
      </small>
    </span>
  );
}
