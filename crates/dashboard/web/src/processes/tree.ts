import { type StepNode, walk } from "../session/outline/nodes";
import type { Toggles } from "../session/outline/rows";

/** A traced step under the process that did it, whichever tool that was for. */
export interface Twig {
  key: string;
  node: StepNode;
  parent: Twig | undefined;
  children: Twig[];
  depth: number;
  /** Its place among its siblings, from 1. */
  place: number;
  /** How many are under it, at any depth. */
  size: number;
}

export interface ProcessTree {
  /** What the tracer could not see comes first, where no build can bury it. */
  roots: Twig[];
  byId: Map<string, Twig>;
}

/** One with more under it starts closed, unless it is an agent's own. */
const MOST_SHOWN_AT_FIRST = 20;

export function buildTree(steps: StepNode[]): ProcessTree {
  const spots = steps.filter(({ step }) => step.blind_spot);
  const twigs = [...spots, ...steps.filter(({ step }) => step.process)].map(twigOf);
  const byId = new Map(twigs.map((twig) => [twig.key, twig]));
  const roots: Twig[] = [];
  for (const twig of twigs) {
    twig.parent = byId.get(twig.node.step.process?.parent_id ?? "");
    twig.place = (twig.parent?.children ?? roots).push(twig);
  }
  const all = walk<Twig>(roots);
  for (const twig of all) twig.depth = twig.parent ? twig.parent.depth + 1 : 0;
  for (const { parent, size } of all.toReversed()) if (parent) parent.size += size + 1;
  // Those that are their own ancestors are not among them.
  return { roots, byId: new Map(all.map((twig) => [twig.key, twig])) };
}

export function isOpen(twig: Twig, toggles: Toggles): boolean {
  return toggles.get(twig.key) ?? (twig.depth === 0 || twig.size <= MOST_SHOWN_AT_FIRST);
}

export function rowsOf({ roots }: ProcessTree, toggles: Toggles): Twig[] {
  return walk<Twig>(roots, (twig) => isOpen(twig, toggles));
}

/** The step itself, or else what it started if it is a tool. */
export function twigsOf({ byId }: ProcessTree, selected: StepNode | undefined): Twig[] {
  const own = selected && byId.get(selected.key);
  if (own) return [own];
  const started = selected?.children.find((it) => it.type === "fold" && it.of === "processes");
  return started?.children.flatMap(({ key }) => byId.get(key) ?? []) ?? [];
}

function twigOf(node: StepNode): Twig {
  return { key: node.key, node, parent: undefined, children: [], depth: 0, place: 1, size: 0 };
}
