import { hasFailed } from "../../processes/steps";
import { LAST_STEP } from "../../ui/links";
import type { Evidence } from "./evidence";
import type { Node, StepNode } from "./nodes";
import type { Outline } from "./outline";

/** A step by its id, or else by its place. */
export function findStep(outline: Outline, name: string): StepNode | undefined {
  if (name === LAST_STEP) return outline.steps.at(-1);
  return outline.byId.get(name) ?? (isNumber(name) ? outline.steps[Number(name) - 1] : undefined);
}

export function isNumber(name: string): boolean {
  return /^\d+$/.test(name);
}

/** The steps that failed, without their repeats, and those at which an interruption showed. */
export function failuresOf({ steps }: Outline, evidence: Map<Node, Evidence>): StepNode[] {
  return steps.filter(
    (node) => (hasFailed(node.step) && !node.isRepeat) || evidence.get(node)?.isOrigin,
  );
}

/** Past the last, it starts again. */
export function nextOf(stops: StepNode[], from?: StepNode): StepNode | undefined {
  return stops.find((stop) => stop.number > (from?.number ?? 0)) ?? stops[0];
}

export function previousOf(stops: StepNode[], from?: StepNode): StepNode | undefined {
  return stops.findLast((stop) => stop.number < (from?.number ?? 0)) ?? stops.at(-1);
}

/** The last change of state, or else the model call that the step's agent last decided from. */
export function previousState({ steps }: Outline, from?: StepNode): StepNode | undefined {
  const earlier = from ? steps.slice(0, from.number - 1) : steps;
  const decides = ({ step }: StepNode) => step.kind === "model" && step.thread !== "side";
  return (
    earlier.findLast(({ step }) => step.kind === "state_change") ??
    earlier.findLast((node) => decides(node) && node.agent === (from?.agent ?? null)) ??
    earlier.findLast(decides)
  );
}
