import { ACTION_ICONS, actionOf } from "../healing/steps";
import { text as healing } from "../healing/text";
import { type Traced, tracedIcon, tracedTitle } from "../processes/steps";
import type { Step } from "../step/types";
import type { IconName } from "../ui/Icon";
import { STEP_KIND_ICONS } from "../ui/names";
import { text } from "./text";
import type { ChangedFile } from "./types";

/** The names of the changes of state that Wakeline itself records, with their icons. */
const ROLES = { files: "file", rollback: "history" } satisfies Record<string, IconName>;

type Role = keyof typeof ROLES;
export type Named = Pick<Step, "kind" | "name">;

export interface NotedFiles {
  files: Pick<ChangedFile, "path" | "change">[];
  total: number;
}

export function roleOf({ kind, name }: Named): Role | undefined {
  return kind === "state_change" && Object.hasOwn(ROLES, name) ? (name as Role) : undefined;
}

export function iconOf(step: Named & Traced): IconName {
  const action = actionOf(step);
  if (action) return ACTION_ICONS[action];
  const role = roleOf(step);
  return role ? ROLES[role] : (tracedIcon(step) ?? STEP_KIND_ICONS[step.kind]);
}

export function titleOf(step: Named & Traced & Pick<Step, "status">): string | undefined {
  const action = actionOf(step);
  if (action) return healing.actions[action];
  const role = roleOf(step);
  if (role === "files" && step.status === "error") return text.failedCheckpoint;
  return role ? text.steps[role] : tracedTitle(step);
}

/** What such a step says of itself. An agent may report a step of that name with anything in it. */
export function notedFiles(step: Named & Pick<Step, "attributes">): NotedFiles | undefined {
  const { files, total } = step.attributes ?? {};
  if (!roleOf(step) || !Array.isArray(files) || typeof total !== "number") return undefined;
  const isFile = (file: Partial<ChangedFile> | null) =>
    typeof file?.path === "string" && Object.hasOwn(text.changes, `${file.change}`);
  return files.every(isFile) ? { files, total } : undefined;
}
