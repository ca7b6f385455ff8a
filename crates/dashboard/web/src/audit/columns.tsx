import type { Schema } from "../api/types";
import { hrefWith } from "../app/router";
import { whereOf } from "../processes/health";
import { exitOf, tracedIcon } from "../processes/steps";
import { text as processText } from "../processes/text";
import { InlineText } from "../recorded";
import { Dot } from "../ui/Badge";
import { formatDateTime, formatDuration, formatUsd, joinFacts, UNKNOWN } from "../ui/format";
import { Icon, type IconName } from "../ui/Icon";
import { names, STEP_KIND_ICONS, STEP_STATUS_TONES } from "../ui/names";
import type { Column } from "../ui/Table";
import styles from "./Audit.module.css";
import { text } from "./text";

type Entry = Schema<"AuditEntry">;

export function columns(): Column<Entry>[] {
  const figure = { isNumeric: true, isOptional: true, width: 88 };
  return [
    { header: text.time, width: 200, cell: time },
    { header: text.user, width: 96, cell: (it) => filterBy("user", it.user, it.host) },
    { header: text.agent, width: 116, cell: (it) => filterBy("agent", it.agent, placeOf(it)) },
    { header: text.call, cell: call },
    { header: text.status, width: 116, cell: status },
    { ...figure, header: text.duration, cell: (it) => formatDuration(it.duration_ms) },
    { ...figure, header: text.cost, cell: (it) => it.type === "model" && formatUsd(it.cost_usd) },
  ];
}

function placeOf(entry: Entry): string {
  return joinFacts(entry.pid != null && `PID ${entry.pid}`, entry.folder, whereOf(entry));
}

function time({ at }: Entry) {
  return (
    <time class="numeric muted" dateTime={at}>
      {formatDateTime(at)}
    </time>
  );
}

function filterBy(name: "user" | "agent", value: string | null, place: string | null) {
  if (!value) return <span class="muted">{UNKNOWN}</span>;
  const href = hrefWith({ [name]: value, page: null });
  return (
    <a class={styles.filter} href={href} title={joinFacts(text.only(value), place)}>
      <InlineText text={value} />
    </a>
  );
}

function kindOf({ type, name, process }: Entry): { icon: IconName; kind: string; title: string } {
  if (type === "deed") return { icon: "shield", kind: text.deed, title: text.deeds[name] ?? name };
  const kind = type as Schema<"StepKind">;
  const icon = tracedIcon({ process: process ?? undefined }) ?? STEP_KIND_ICONS[kind];
  return { icon, kind: names.stepKind[kind], title: name };
}

function call(entry: Entry) {
  const [{ icon, kind, title }, { input }] = [kindOf(entry), entry];
  return (
    <span class={styles.call}>
      <Icon name={icon} size={14} />
      <span class="visually-hidden">{kind}</span>
      <strong class="truncate">
        <InlineText text={title} />
      </strong>
      <span class="muted truncate">
        {input != null && (
          <InlineText text={typeof input === "string" ? input : JSON.stringify(input)} />
        )}
      </span>
    </span>
  );
}

function status({ status, process }: Entry) {
  if (process && status !== "ok") return <Dot>{exitOf(process) ?? processText.notEnded}</Dot>;
  return <Dot tone={STEP_STATUS_TONES[status]}>{names.stepStatus[status]}</Dot>;
}
