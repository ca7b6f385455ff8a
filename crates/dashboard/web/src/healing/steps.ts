import type { Traced } from "../processes/steps";
import type { Step } from "../session/types";
import type { IconName } from "../ui/Icon";
import type { text } from "./text";

type Action = keyof typeof text.actions;
export type Effect = keyof typeof text.effects;
export type Judged = Pick<Step, "kind" | "name" | "status" | "helped" | "dry_run"> &
  Traced &
  Pick<Step, "incomplete">;
type Named = Pick<Step, "kind" | "name">;

export const ACTION_ICONS: Record<Action, IconName> = {
  retry: "retry",
  note: "note",
  replan: "signpost",
  rollback: "undo",
  restart: "power",
  pause: "pause",
  continue: "play",
  stop: "stop",
  hold: "lock",
};

/** They change a session's course and mend nothing, so they are never judged. */
const STEERING = ["pause", "continue", "stop"];

/** Whether it is Wakeline's answer to the agent's work, and no part of that. */
export function isOversight({ kind }: Named): boolean {
  return kind === "heal" || kind === "check";
}

/** A sender may report a `heal` step of any name. */
export function actionOf({ kind, name }: Named): Action | undefined {
  return kind === "heal" && Object.hasOwn(ACTION_ICONS, name) ? (name as Action) : undefined;
}

/** An action that could not be carried out has none: its status says so. */
export function effectOf({ kind, name, status, helped, dry_run }: Judged): Effect | undefined {
  if (kind !== "heal" || status === "error") return undefined;
  if (dry_run) return "dryRun";
  if (helped !== undefined) return helped ? "helped" : "didNotHelp";
  return STEERING.includes(name) ? undefined : "unknown";
}

export interface Tally {
  action: Action;
  count: number;
  /** Of the last one. */
  effect: Effect | undefined;
}

/** The actions among some steps, in the order in which they first occur. */
export function tally(steps: Judged[]): Tally[] {
  const found = new Map<Action, Tally>();
  for (const step of steps) {
    const action = actionOf(step);
    if (!action) continue;
    const count = (found.get(action)?.count ?? 0) + 1;
    found.set(action, { action, count, effect: effectOf(step) });
  }
  return [...found.values()];
}
