import type { Schema } from "../api/types";
import type { Step } from "../session/types";
import type { IconName } from "../ui/Icon";
import { text } from "./text";

export type Process = Schema<"ProcessView">;
/** What the tracer adds to a step. */
export type Traced = Pick<Step, "process" | "blind_spot">;

const DEED_ICONS: Record<Process["deed"], IconName> = {
  exec: "terminal",
  fork: "branch",
  write: "file",
  connect: "globe",
};

export function isProgram({ deed }: Process): boolean {
  return deed === "exec" || deed === "fork";
}

/** A command that fails, as a search may, is no failure of the agent's. */
export function hasFailed({ status, process }: Pick<Step, "status" | "process">): boolean {
  return status === "error" && !process;
}

export function tracedIcon({ process, blind_spot }: Traced): IconName | undefined {
  return blind_spot ? "alert" : process && DEED_ICONS[process.deed];
}

/** A program goes by its own name. */
export function tracedTitle({ name, process, blind_spot }: Traced & Pick<Step, "name">) {
  if (blind_spot) return name === "gap" ? text.gap : text.unread;
  return process && !isProgram(process) ? text.deeds[process.deed] : undefined;
}

/** Nothing for a file or a connection, or where no exit was seen. */
export function exitOf({ out_of_memory, signal, exit_code }: Process): string | undefined {
  if (out_of_memory) return text.outOfMemory;
  if (signal != null) return text.signal(signal);
  return exit_code == null ? undefined : text.exitCode(exit_code);
}

/** Such as "3 processes" and "1 connection". */
export function countsOf(steps: Traced[]): string[] {
  const counts = { processes: 0, files: 0, connections: 0 };
  for (const { process } of steps) {
    if (!process) continue;
    if (isProgram(process)) counts.processes++;
    else counts[process.deed === "write" ? "files" : "connections"]++;
  }
  const kinds = Object.keys(counts) as (keyof typeof counts)[];
  return kinds.filter((kind) => counts[kind] > 0).map((kind) => text.counts[kind](counts[kind]));
}
