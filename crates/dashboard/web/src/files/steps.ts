import type { Step } from "../step/types";
import type { IconName } from "../ui/Icon";
import { text } from "./text";
import type { ChangedFile } from "./types";

/** The names of the changes of state that Wakeline itself records, with their icons. */
export const ROLE_ICONS = { files: "file", rollback: "history" } satisfies Record<string, IconName>;

type Role = keyof typeof ROLE_ICONS;
export type Named = Pick<Step, "kind" | "name">;

export interface NotedFiles {
  files: Pick<ChangedFile, "path" | "change">[];
  total: number;
}

export function roleOf({ kind, name }: Named): Role | undefined {
  return kind === "state_change" && Object.hasOwn(ROLE_ICONS, name) ? (name as Role) : undefined;
}

/** What a step with a role says of itself. An agent may report a step of that name with anything in it. */
export function notedFiles(step: Named & Pick<Step, "attributes">): NotedFiles | undefined {
  const { files, total } = step.attributes ?? {};
  if (!roleOf(step) || !Array.isArray(files) || typeof total !== "number") return undefined;
  const isFile = (file: Partial<ChangedFile> | null) =>
    typeof file?.path === "string" && Object.hasOwn(text.changes, `${file.change}`);
  return files.every(isFile) ? { files, total } : undefined;
}
