import { get } from "../api/client";
import type { Schema } from "../api/types";
import { choiceParam } from "../app/router";
import { scope } from "../app/scope";
import { INTERRUPTION_TYPES } from "../ui/interruptionTypes";
import { SEVERITIES } from "../ui/names";

export type Cause = Schema<"Cause">;
export type Interruption = Schema<"InterruptionView">;
export type InboxQuery = ReturnType<typeof inboxQuery> & { subject?: string };

const STATES = ["open", "resolved", "false_alarm"] as const;
export type State = (typeof STATES)[number];

/** What the address asks of the inbox, as the API takes it. */
export function inboxQuery() {
  return {
    ...scope(),
    state: choiceParam("state", STATES) ?? "open",
    severity: choiceParam("severity", SEVERITIES),
    type: choiceParam("type", INTERRUPTION_TYPES),
  };
}

/** The causes, and how many interruptions the scope takes and leaves out. */
export async function loadInbox(query: InboxQuery, signal: AbortSignal) {
  const { state, severity, type, scripted } = query;
  const [{ causes }, anywhere] = await Promise.all([
    get("/interruptions/causes", { query }, signal),
    get("/interruptions", { query: { state, severity, type, scripted, limit: 1 } }, signal),
  ]);
  const total = causes.reduce((sum, cause) => sum + cause.interruptions, 0);
  return { causes, total, elsewhere: anywhere.total - total };
}

export function causeQuery({ type, severity, subject }: Cause): InboxQuery {
  return { ...inboxQuery(), type, severity, subject: subject ?? "" };
}

/** Settings can give one type several severities, and each is a cause of its own. */
export function causeKey({ type, severity, subject }: Cause): string {
  return [type, severity, subject].filter(Boolean).join(".");
}
