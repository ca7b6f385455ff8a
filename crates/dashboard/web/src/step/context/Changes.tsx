import { hrefWith } from "../../app/router";
import { Absent, InlineText, Parts, PlainText, Rationed } from "../../recorded";
import { Badge, type Tone } from "../../ui/Badge";
import { formatEstimate } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { Disclosure, Facts, List, Preview, Section } from "../layout";
import type { Change, Difference, Request, TabProps } from "../types";
import styles from "./context.module.css";
import { Findings } from "./Findings";
import { text } from "./text";
import { WithContext } from "./WithContext";

const CHANGES_AT_ONCE = 100;
/** Up to this many changes start open. */
const FEW = 4;

const TONES: Record<Change["kind"], Tone> = {
  added: "success",
  dropped: "danger",
  rewritten: "warning",
  reordered: "accent",
  reassigned: "accent",
};

/** How a call's context differs from that of the call before. */
export function ChangesTab(props: TabProps) {
  return (
    <WithContext {...props}>
      {({ request, insight }) => (
        <>
          {insight && <Findings insight={insight} />}
          {insight?.difference && request ? (
            <Changes difference={insight.difference} request={request} />
          ) : (
            <Absent>{request ? text.nothingBefore : text.noContext}</Absent>
          )}
        </>
      )}
    </WithContext>
  );
}

export function ChangeBadge({ kind }: { kind: Change["kind"] }) {
  return <Badge tone={TONES[kind]}>{text.changes[kind]}</Badge>;
}

function Changes({ difference, request }: { difference: Difference; request: Request }) {
  const { since, changes, unchanged } = difference;
  const earlier = hrefWith({ step: since.id, tab: "context" });
  const hint = (
    <>
      {text.tally(changes.length, unchanged)} · <a href={earlier}>{text.earlierContext}</a>
    </>
  );
  return (
    <>
      {difference.new_conversation && <Notice>{text.newConversation}</Notice>}
      <Section title={text.since(since.number)} hint={hint}>
        {changes.length === 0 ? (
          <Absent>{text.sameMessages}</Absent>
        ) : (
          <List>
            <Rationed items={changes} portion={CHANGES_AT_ONCE}>
              {(change, index) => (
                <Disclosure
                  key={index}
                  summary={<Summary change={change} />}
                  startsOpen={changes.length <= FEW}
                >
                  <Body change={change} request={request} earlier={earlier} />
                </Disclosure>
              )}
            </Rationed>
          </List>
        )}
      </Section>
      <Setup difference={difference} />
    </>
  );
}

function Summary({ change }: { change: Change }) {
  const { kind, from, to, estimated_tokens_before: before, estimated_tokens_after: after } = change;
  const places = new Set([from, to].filter((place) => place != null).map(placeName));
  const sizes = new Set([before, after].filter((tokens) => tokens != null).map(formatEstimate));
  return (
    <>
      <ChangeBadge kind={kind} />
      <span class={`${styles.speaker} truncate`}>{[...places].join(" → ")}</span>
      <Preview>
        <InlineText text={change.excerpt ?? ""} />
      </Preview>
      <span class={styles.number} title={text.estimateHint}>
        {[...sizes].join(" → ")}
      </span>
    </>
  );
}

function placeName({ message, role }: NonNullable<Change["to"]>): string {
  if (message == null) return text.components.system_prompt.name;
  return text.numbered(message) + (role ? ` · ${text.roles[role]}` : "");
}

function Body({ change, request, earlier }: { change: Change; request: Request; earlier: string }) {
  const { to, lines, excerpt } = change;
  if (lines?.length) return <Lines lines={lines} />;
  if (to) {
    const parts = to.message == null ? request.system : request.messages[to.message - 1]?.parts;
    return <Parts parts={parts ?? []} isProse />;
  }
  return (
    <p>
      <InlineText text={excerpt ?? ""} /> <a href={earlier}>{text.earlierContext}</a>
    </p>
  );
}

function Lines({ lines }: { lines: string[] }) {
  return (
    <div class={styles.lines}>
      {lines.map((line, index) => (
        <div key={index} data-tone={line.startsWith("+") ? "success" : "danger"}>
          <InlineText text={line} />
        </div>
      ))}
    </div>
  );
}

function Setup({ difference: { tools, settings } }: { difference: Difference }) {
  const listed = (names: string[] = []) =>
    names.length > 0 && <PlainText text={names.join(", ")} />;
  const isUntold =
    tools && !tools.reordered && [tools.added, tools.dropped, tools.rewritten].flat().length === 0;
  return (
    <Facts
      title={text.setup}
      facts={[
        [text.toolsAdded, listed(tools?.added)],
        [text.toolsDropped, listed(tools?.dropped)],
        [text.toolsRewritten, listed(tools?.rewritten)],
        [
          text.tools,
          (tools?.reordered && text.changes.reordered) || (isUntold && text.changedUnseen),
        ],
        [text.settingsChanged, listed(settings)],
      ]}
    />
  );
}
