import { get } from "../api/client";
import type { Schema } from "../api/types";
import { useLoad } from "../api/useQuery";
import { scope } from "../app/scope";
import { InlineText } from "../recorded";
import { SeverityBadge } from "../ui/Badge";
import { Card } from "../ui/Card";
import { Entries, Entry } from "../ui/Entries";
import { formatCount, joinFacts } from "../ui/format";
import { interruptionName } from "../ui/interruptionTypes";
import { interruptionHref, pageHref } from "../ui/links";
import { SEVERITIES } from "../ui/names";
import { Empty, Loaded } from "../ui/states";
import { RelativeTime } from "../ui/values";
import { text } from "./text";

type Interruption = Schema<"InterruptionView">;

const SHOWN = 6;

export function OpenInterruptions() {
  const within = scope();
  const open = useLoad(JSON.stringify(within), (signal) => gravest(within, signal));
  return (
    <Card
      title={text.openInterruptions}
      actions={<a href={pageHref("/interruptions")}>{text.viewAll}</a>}
      isFlush
    >
      <Loaded query={open}>
        {(found) =>
          found.length === 0 ? (
            <Empty icon="check" title={text.noInterruptions} />
          ) : (
            <Entries>
              {found.map((it) => (
                <Row key={it.id} interruption={it} />
              ))}
            </Entries>
          )
        }
      </Loaded>
    </Card>
  );
}

/** The API lists the latest first, so a flood of small ones could hide a critical one. */
async function gravest(within: ReturnType<typeof scope>, signal: AbortSignal) {
  const found: Interruption[] = [];
  for (const severity of SEVERITIES) {
    const query = { ...within, state: "open" as const, severity, limit: SHOWN - found.length };
    if (query.limit > 0)
      found.push(...(await get("/interruptions", { query }, signal)).interruptions);
  }
  return found;
}

function Row({ interruption }: { interruption: Interruption }) {
  const { session_title, severity, type, count, agent, last_at, summary } = interruption;
  const heading = (
    <>
      <strong>{interruptionName(type)}</strong> <SeverityBadge severity={severity} />
      <span class="muted truncate">
        <InlineText text={joinFacts(count > 1 && `×${formatCount(count)}`, agent, session_title)} />
      </span>
    </>
  );
  return (
    <Entry
      href={interruptionHref(interruption)}
      heading={heading}
      aside={<RelativeTime time={last_at} />}
    >
      <InlineText text={summary} />
    </Entry>
  );
}
