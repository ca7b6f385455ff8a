import type { Step } from "../types";
import type { Node } from "./nodes";
import { buildOutline, type Outline } from "./outline";

/** A step for a test. Unless told otherwise it takes a second, and is like those of its name. */
export interface Sketch extends Partial<Step> {
  name: string;
  under?: Sketch[];
}

const sketch =
  (kind: Step["kind"]) =>
  (name: string, ...under: Sketch[]): Sketch => ({ kind, name, under });

export const agent = sketch("agent");
export const model = sketch("model");
export const tool = sketch("tool");
export const change = sketch("state_change");
export const failed = (step: Sketch): Sketch => ({ ...step, status: "error" });
export const times = (count: number, ...round: Sketch[]) => Array(count).fill(round).flat();

export function outlineOf(...roots: Sketch[]): Outline {
  return outlineOfAll(roots);
}

export function outlineOfAll(roots: Sketch[]): Outline {
  const steps: Step[] = [];
  const add = ({ under = [], ...given }: Sketch, parent_id: string | null) => {
    const index = steps.length;
    const id = given.id ?? `s${index + 1}`;
    steps.push({
      id,
      parent_id,
      kind: "other",
      status: "ok",
      start_ms: index * 1000,
      duration_ms: 1000,
      likeness: `${given.name} ${given.status}`,
      ...given,
    });
    for (const child of under) add(child, id);
  };
  for (const root of roots) add(root, null);
  const tasks = ["First", "Second"].map((title) => ({ id: title, title }));
  return buildOutline({ steps, tasks });
}

/** A line for each row, indented by its depth. */
export function drawn(rows: Node[]): string[] {
  return rows.map((node) => " ".repeat(node.depth) + nameOf(node));
}

function nameOf(node: Node): string {
  if (node.type === "step") return node.step.name;
  if (node.type === "section") return node.task ? (node.task.title ?? "Task") : "Side";
  const round = node.children.filter((child) => child.type === "step" && !child.isRepeat);
  return `${node.count}× ${round.map(nameOf).join(" ")}`;
}
