import type { Step } from "../types";

/** A row that a view may draw: a step, a fold of several, or a heading. */
export type Node = StepNode | Fold | Section;

interface Branch {
  /** Stays the same while a session grows. */
  key: string;
  parent: Node | null;
  children: Node[];
  depth: number;
  /** Its place among its siblings, from 1. */
  place: number;
  /** The nearest agent above it. */
  agent: StepNode | null;
  /** How many sub-agents it lies within. */
  nesting: number;
  /** Of itself and all that is under it. */
  sums: Sums;
  /** What best stands for it: its first failure, else its first tool call. */
  exemplar: StepNode | null;
}

export interface StepNode extends Branch {
  type: "step";
  step: Step;
  number: number;
  start: number;
  end: number;
  /** Equal for subtrees that do the same again, and null for one that is like no other. */
  shape: number | null;
  /** Whether it lies in a fold, after the first round. */
  isRepeat: boolean;
}

export interface Fold extends Branch {
  type: "fold";
  of: "repeats" | "processes";
  /** Of repeats: the rounds, each of one or more of its children. */
  count: number;
}

export interface Section extends Branch {
  type: "section";
  /** Null for the side calls and for the agent's own process, which are told apart by their key. */
  task: { number: number; title: string | null } | null;
}

export interface Sums {
  start: number;
  end: number;
  steps: number;
  failures: number;
  tokens: number | null;
  cost: number | null;
}

/** The key of the section that holds the agent's own process. */
export const PROCESSES = "processes";

export function branch(key: string): Branch {
  const sums = { start: Infinity, end: -Infinity, steps: 0, failures: 0, tokens: null, cost: null };
  return {
    key,
    parent: null,
    children: [],
    depth: 0,
    place: 1,
    agent: null,
    nesting: 0,
    sums,
    exemplar: null,
  };
}

/** Adds a part's sums and exemplar to those of the whole. */
export function absorb(whole: Node, part: Node) {
  const { sums } = whole;
  const isFirstFailure = sums.failures === 0 && part.sums.failures > 0;
  if (isFirstFailure || !whole.exemplar) whole.exemplar = part.exemplar ?? whole.exemplar;
  sums.start = Math.min(sums.start, part.sums.start);
  sums.end = Math.max(sums.end, part.sums.end);
  sums.steps += part.sums.steps;
  sums.failures += part.sums.failures;
  sums.tokens = plus(sums.tokens, part.sums.tokens);
  sums.cost = plus(sums.cost, part.sums.cost);
}

export function tokensOf(step: Step): number | null {
  return plus(step.input_tokens ?? null, step.output_tokens ?? null);
}

/** Whether it only holds the work of others. */
export function isContainer(node: Node): boolean {
  if (node.type !== "step") return true;
  return node.children.length > 0 && (node.step.kind === "agent" || node.step.kind === "other");
}

/** Parents before their children, with no recursion: a sender decides how deep its spans go. */
export function walk<Of extends { children: Of[] } = Node>(
  roots: NoInfer<Of>[],
  enters: (node: NoInfer<Of>) => boolean = () => true,
): Of[] {
  const seen: Of[] = [];
  const pending = roots.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    seen.push(node);
    if (node.children.length === 0 || !enters(node)) continue;
    for (const child of node.children.toReversed()) pending.push(child);
  }
  return seen;
}

/** The nearest first. */
export function ancestors<Of extends { parent?: Of | null }>(node: { parent?: Of | null }): Of[] {
  const found: Of[] = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found;
}

function plus(a: number | null, b: number | null): number | null {
  return a === null ? b : a + (b ?? 0);
}
