import type { ComponentChildren } from "preact";
import { CompareLinks, ReplayOf } from "../../compare/links";
import { MarkButtons } from "../../marks/MarkButtons";
import { Notes } from "../../marks/Notes";
import { formatTag } from "../../marks/tags";
import { cpuOf, Liveness, memoryOf, placesOf } from "../../processes/health";
import { text as traced } from "../../processes/text";
import { InlineText } from "../../recorded";
import { RollBackSession } from "../../rollback/buttons";
import { isSnapshot } from "../../snapshot/mode";
import { Badge, StatusDot } from "../../ui/Badge";
import { CopyButton } from "../../ui/Copy";
import {
  formatCompact,
  formatCount,
  formatDateTime,
  formatDuration,
  sessionDuration,
  sessionTitle,
  totalTokens,
} from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { pageHref, sessionsHref } from "../../ui/links";
import { useTitle } from "../../ui/Page";
import { Cost } from "../../ui/values";
import { text } from "../text";
import type { Structure } from "../types";
import { hasCheckpoints } from "../useStructure";
import styles from "./Header.module.css";

export function Header({ structure }: { structure: Structure }) {
  const { session } = structure;
  const title = sessionTitle(session);
  const scope = { demo: session.scripted };
  const lost = session.vitals?.lost_events ?? 0;
  useTitle(title);
  return (
    <header class={styles.header}>
      <div class={styles.heading}>
        {!isSnapshot && (
          <a class={styles.back} href={sessionsHref(scope)}>
            {text.sessions}
            <Icon name="chevronRight" size={12} />
          </a>
        )}
        <h1 class="truncate" title={title}>
          <InlineText text={title} />
        </h1>
        <StatusDot status={session.status} />
        <ReplayOf session={session} />
        {session.dropped_calls > 0 && (
          <Badge tone="warning" title={text.droppedMeans}>
            {text.dropped(session.dropped_calls)}
          </Badge>
        )}
        {session.pruned_until && <Badge title={text.prunedMeans}>{text.pruned}</Badge>}
        {session.skipped_thoughts > 0 && <Badge>{text.sampled(session.skipped_thoughts)}</Badge>}
        {lost > 0 && (
          <Badge tone="warning" title={traced.lostMeans}>
            {traced.lostEvents(lost)}
          </Badge>
        )}
        <div class={styles.actions}>
          {hasCheckpoints(structure) && <RollBackSession steps={structure.steps} />}
          <MarkButtons session={session} />
          <CopyButton value={session.id} label={text.copyId} />
          {!isSnapshot && <CompareLinks session={session} />}
          {!isSnapshot && (
            <a href={pageHref("/insights", { ...scope, session: session.id })}>
              <Icon name="bulb" size={14} />
              {text.insights}
            </a>
          )}
        </div>
      </div>
      <Facts structure={structure} />
      <Health structure={structure} />
      <Notes notes={session.notes} />
    </header>
  );
}

function Facts({
  structure: { session, step_count, is_whole, cost_basis },
}: {
  structure: Structure;
}) {
  const { agent, folder, branch, started_at, usage } = session;
  const lasted = sessionDuration(session);
  const [input, output] = [usage.input_tokens, usage.output_tokens].map(formatCount);
  const tags = Object.entries(session.tags).map(formatTag).join(", ");
  // Until all steps have come, the sums are those of the first.
  const whenWhole = (figure: ComponentChildren) => (is_whole ? figure : "…");
  return (
    <dl class={styles.facts}>
      <Fact name={text.agent}>{agent}</Fact>
      <Fact name={text.started}>{formatDateTime(started_at)}</Fact>
      <Fact name={text.duration}>{lasted > 0 && formatDuration(lasted)}</Fact>
      <Fact name={text.steps}>
        {is_whole ? formatCount(step_count) : text.loadingSteps(step_count)}
      </Fact>
      <Fact name={text.tokens} title={text.inAndOut(`${input}`, `${output}`)}>
        {whenWhole(formatCompact(totalTokens(usage)))}
      </Fact>
      <Fact name={text.cost}>{whenWhole(<Cost of={{ ...session, cost_basis }} />)}</Fact>
      <Fact name={text.folder} title={folder}>
        {folder}
      </Fact>
      <Fact name={text.branch}>{branch}</Fact>
      {placesOf(session).map(({ name, value }) => (
        <Fact key={name} name={name} title={value}>
          {value}
        </Fact>
      ))}
      <Fact name={text.tags} title={tags}>
        {tags && <InlineText text={tags} />}
      </Fact>
    </dl>
  );
}

function Health({ structure: { session, interruptions } }: { structure: Structure }) {
  const { vitals } = session;
  if (!vitals) return null;
  const crashes = interruptions.filter(({ type }) => type === "agent_crash").length;
  return (
    <dl class={styles.facts}>
      <Fact name={traced.state}>
        <Liveness session={session} vitals={vitals} />
      </Fact>
      <Fact name="PID">{session.pid}</Fact>
      <Fact name={traced.cpu} title={traced.cpuMeans}>
        {cpuOf(vitals)}
      </Fact>
      <Fact name={traced.memory} title={traced.memoryMeans}>
        {memoryOf(vitals)}
      </Fact>
      <Fact name={traced.processes}>{vitals.alive && formatCount(vitals.processes)}</Fact>
      <Fact name={traced.crashes}>{crashes > 0 && formatCount(crashes)}</Fact>
    </dl>
  );
}

interface FactProps {
  name: string;
  title?: string | null;
  children: ComponentChildren;
}

function Fact({ name, title, children }: FactProps) {
  if (!children) return null;
  return (
    <div title={title ?? undefined}>
      <dt>{name}</dt>
      <dd class="truncate">{children}</dd>
    </div>
  );
}
