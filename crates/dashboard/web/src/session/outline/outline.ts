import { roleOf } from "../../files/steps";
import { isOversight } from "../../healing/steps";
import { hasFailed } from "../../processes/steps";
import type { Step, Structure } from "../types";
import {
  absorb,
  branch,
  type Node,
  PROCESSES,
  type Section,
  type StepNode,
  tokensOf,
  walk,
} from "./nodes";
import { foldProcesses } from "./processes";
import { foldRepeats, isDeed } from "./repeats";

/** A session's steps as a tree under its tasks, with repeats folded. Every view draws from it. */
export interface Outline {
  sections: Section[];
  /** In order of start. */
  steps: StepNode[];
  byId: Map<string, StepNode>;
  /** If not, a step's start and end are places in the order of steps. */
  isTimed: boolean;
}

/** Sources that record no times put their steps nanoseconds apart. */
const SHORTEST_MEAN_STEP_MS = 0.01;

export function buildOutline({ steps, tasks }: Pick<Structure, "steps" | "tasks">): Outline {
  const isTimed = hasTimes(steps);
  const nodes = steps.map((step, index) => stepNode(step, index, isTimed));
  const byId = new Map<string, StepNode>();
  for (const node of nodes) byId.set(node.step.id, node);
  const sections = plant(nodes, byId, tasks);
  const shapes = new Map<string, number>();
  for (const node of walk(sections).reverse()) gather(node, shapes);
  for (const node of walk(sections)) handDown(node);
  return { sections, steps: nodes, byId, isTimed };
}

function hasTimes(steps: Step[]): boolean {
  const enough = (steps[0]?.start_ms ?? 0) + steps.length * SHORTEST_MEAN_STEP_MS;
  return steps.some((step) => step.start_ms + (step.duration_ms ?? 0) > enough);
}

function stepNode(step: Step, index: number, isTimed: boolean): StepNode {
  const start = isTimed ? step.start_ms : index;
  const end = start + (isTimed ? (step.duration_ms ?? 0) : 1);
  const failures = hasFailed(step) ? 1 : 0;
  // Spelt out, as building on `branch` makes a long session half again as slow.
  const node: StepNode = {
    type: "step",
    key: step.id,
    parent: null,
    children: [],
    depth: 0,
    place: 1,
    agent: null,
    nesting: 0,
    exemplar: null,
    sums: { start, end, steps: 1, failures, tokens: tokensOf(step), cost: step.cost_usd ?? null },
    step,
    number: index + 1,
    start,
    end,
    shape: null,
    isRepeat: false,
  };
  if (step.kind === "tool" || (failures > 0 && !isOversight(step))) node.exemplar = node;
  return node;
}

/** Hangs each step under its parent, or else under its task. Side calls come last, and then the agent's own process. */
function plant(nodes: StepNode[], byId: Outline["byId"], tasks: Structure["tasks"]): Section[] {
  const side: Section = { ...branch("side"), type: "section", task: null };
  const traced: Section = { ...branch(PROCESSES), type: "section", task: null };
  const sections: Section[] = [];
  let before: Step | undefined;
  const byTask = new Map<number, Section>();
  const sectionOf = ({ step }: StepNode) => {
    if (step.process || (step.blind_spot && step.task == null)) return traced;
    if (step.thread === "side") return side;
    const place = step.task ?? -1;
    const last = sections.at(-1);
    if (last && step.task == null && (roleOf(step) || isOversight(step))) return last;
    const goesOn = !tasks[place]?.title && isMidTurn(before);
    const known = byTask.get(place) ?? (goesOn ? last : undefined);
    const section = known ?? taskSection(tasks[place], sections.length + 1);
    if (!known) sections.push(section);
    byTask.set(place, section);
    return section;
  };
  for (const node of nodes) {
    const parent = byId.get(node.step.parent_id ?? "");
    (parent ?? sectionOf(node)).children.push(node);
    if (!node.step.process) before = node.step;
  }
  sections.push(...[side, traced].filter(({ children }) => children.length > 0));
  sections.forEach((section, index) => {
    section.place = index + 1;
  });
  return sections;
}

/** Calls that are reported without their messages are a task each, which would cut up a loop. */
function isMidTurn(before: Step | undefined): boolean {
  return before !== undefined && (before.kind !== "model" || before.status === "error");
}

function taskSection(task: Structure["tasks"][number] | undefined, number: number): Section {
  const title = task?.title ?? null;
  return { ...branch(`task:${task?.id ?? ""}`), type: "section", task: { number, title } };
}

/** Works out what a node takes from its children, which have had their turn. */
function gather(node: Node, shapes: Map<string, number>) {
  // Until they are folded below, all children are steps.
  const children = node.children as StepNode[];
  const traced = node.type === "step" ? children.filter(({ step }) => step.process) : [];
  const others = traced.length > 0 ? children.filter(({ step }) => !step.process) : children;
  // A server that a tool has left running does not make that tool, or its task, any longer.
  for (const child of others) absorb(node, child);
  node.children = foldRepeats(others);
  if (node.type !== "step") return;
  node.shape = shapeOf(node.step, others.filter(isDeed), shapes);
  if (traced.length > 0) node.children = foldProcesses(node, traced).concat(node.children);
}

function shapeOf({ likeness }: Step, children: StepNode[], shapes: Map<string, number>) {
  if (likeness == null || children.some((child) => child.shape === null)) return null;
  const signature = children.reduce((text, child) => `${text} ${child.shape}`, likeness);
  const shape = shapes.get(signature) ?? shapes.size;
  shapes.set(signature, shape);
  return shape;
}

function handDown(node: Node) {
  const isAgent = node.type === "step" && node.step.kind === "agent";
  const isSubAgent = isAgent && (node.agent !== null || node.step.thread === "sub_agent");
  node.children.forEach((child, index) => {
    child.parent = node;
    child.place = index + 1;
    child.depth = node.depth + 1;
    child.agent = isAgent ? node : node.agent;
    child.nesting = node.nesting + (isSubAgent ? 1 : 0);
    if (node.type === "step" && node.isRepeat) markRepeat(child);
  });
}

function markRepeat(node: Node) {
  for (const member of node.type === "fold" ? node.children : [node]) {
    if (member.type === "step") member.isRepeat = true;
  }
}
