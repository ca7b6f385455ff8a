import { signal } from "@preact/signals";
import type { Step } from "../step/types";

/** How far back to go: to the session's start, to just after a step, or to before the last rollback. */
export type Aim = { to: "start" } | { to: "step"; step: Step } | { to: "undo" };

/** The rollback whose dialog is open. It is kept out of the address, so that no link opens one. */
export const aim = signal<Aim | undefined>(undefined);

export function propose(next: Aim | undefined) {
  aim.value = next;
}
