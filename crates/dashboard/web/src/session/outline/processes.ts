import { absorb, branch, type Fold, type Node, type StepNode } from "./nodes";

/** Puts what a tool, or the agent's own process, did on the machine under one closed row. */
export function foldProcesses(holder: StepNode, members: StepNode[]): Node[] {
  const isNested = holder.step.process?.parent_id != null;
  if (isNested || members.length === 0) return members;
  const key = `processes:${holder.key}`;
  const fold: Fold = { ...branch(key), type: "fold", of: "processes", count: members.length };
  fold.children = members;
  for (const member of members) absorb(fold, member);
  return [fold];
}
