import type { Schema } from "../api/types";
import { hrefOf, type UrlParams } from "../app/router";
import { scopeParams } from "../app/scope";

type Interruption = Pick<Schema<"InterruptionView">, "session_id" | "step_id" | "steps">;

/** In an address, it stands for a session's last step. */
export const LAST_STEP = "last";

/** A page, in the present scope. `params` are its own filters, and can change the scope. */
export function pageHref(path: string, params?: UrlParams): string {
  return hrefOf(path, { ...scopeParams(), ...params });
}

/** The sessions behind a figure. The filters are named as in the API. */
export function sessionsHref(filters?: UrlParams): string {
  return pageHref("/sessions", filters);
}

export function sessionHref(id: string, params?: UrlParams): string {
  return pageHref(`/sessions/${encodeURIComponent(id)}`, params);
}

/** With no `b`, the link leads to a choice of one. */
export function diffHref(a: string, b?: string, params?: UrlParams): string {
  return pageHref(`/sessions/${encodeURIComponent(a)}/diff`, { with: b, ...params });
}

/** `step` is an id or a number. With none, the link leads to the session. */
export function stepHref(sessionId: string, step: string | number | null | undefined): string {
  return sessionHref(sessionId, { step });
}

export function interruptionHref(interruption: Interruption): string {
  return stepHref(interruption.session_id, guiltyStep(interruption));
}

/** An interruption that no step showed, such as a crash, is nearest to the last. */
export function guiltyStep({ step_id, steps }: Interruption): string {
  return step_id ?? steps[0] ?? LAST_STEP;
}
