import { SEVERITIES } from "../../ui/names";
import type { Interruption } from "../types";
import { ancestors, type Node } from "./nodes";
import type { Outline } from "./outline";

export interface Evidence {
  interruption: Interruption;
  /** Whether it first showed here, and not only rests on this. */
  isOrigin: boolean;
}

/** For each step, and each fold around it, the gravest interruption that rests on it. */
export function evidenceOf({ byId }: Outline, interruptions: Interruption[]): Map<Node, Evidence> {
  const evidence = new Map<Node, Evidence>();
  const mark = (id: string, found: Evidence) => {
    const node = byId.get(id);
    const folds = node ? ancestors(node).filter((above) => above.type === "fold") : [];
    for (const marked of node ? [node, ...folds] : []) evidence.set(marked, found);
  };
  const standing = gravestFirst(interruptions).filter((it) => it.resolution?.as !== "false_alarm");
  for (const interruption of standing.reverse()) {
    for (const id of interruption.steps) mark(id, { interruption, isOrigin: false });
  }
  for (const interruption of standing) {
    if (interruption.step_id) mark(interruption.step_id, { interruption, isOrigin: true });
  }
  return evidence;
}

export function gravestFirst(interruptions: Interruption[]): Interruption[] {
  return interruptions.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}
