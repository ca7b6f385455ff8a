import { type Named, ROLE_ICONS, roleOf } from "../files/steps";
import { text as files } from "../files/text";
import { ACTION_ICONS, actionOf } from "../healing/steps";
import { text as healing } from "../healing/text";
import { type Traced, tracedIcon, tracedTitle } from "../processes/steps";
import type { IconName } from "../ui/Icon";
import { STEP_KIND_ICONS } from "../ui/names";
import type { Step } from "./types";

export function iconOf(step: Named & Traced): IconName {
  const action = actionOf(step);
  if (action) return ACTION_ICONS[action];
  const role = roleOf(step);
  return role ? ROLE_ICONS[role] : (tracedIcon(step) ?? STEP_KIND_ICONS[step.kind]);
}

/** Nothing for a step that goes by its own name. */
export function titleOf(step: Named & Traced & Pick<Step, "status">): string | undefined {
  const action = actionOf(step);
  if (action) return healing.actions[action];
  const role = roleOf(step);
  if (role === "files" && step.status === "error") return files.failedCheckpoint;
  return role ? files.steps[role] : tracedTitle(step);
}
