import { roleOf } from "../../files/steps";
import { isOversight } from "../../healing/steps";
import { absorb, branch, type Fold, type Node, type StepNode } from "./nodes";

const FEWEST_ROUNDS = 3;
const LONGEST_ROUND = 8;

interface Run {
  length: number;
  count: number;
}

/** Puts each run of repeats, such as A A A or A B A B A B, under a fold. */
export function foldRepeats(siblings: StepNode[]): Node[] {
  if (siblings.length < FEWEST_ROUNDS) return siblings;
  const deeds = siblings.filter(isDeed);
  const folded: Node[] = [];
  let next = 0;
  let deed = 0;
  siblings.forEach((sibling, at) => {
    if (at < next) return;
    const run = isDeed(sibling) ? longestRun(deeds, deed) : null;
    deed += run ? run.length * run.count : Number(isDeed(sibling));
    if (run) next = siblings.indexOf(deeds[deed - 1] ?? sibling, at) + 1;
    folded.push(run ? fold(sibling.key, siblings.slice(at, next), run) : sibling);
  });
  return folded;
}

/** Rounds that do the same are alike, whatever came of them: changed files, checks, healing or processes. */
export function isDeed({ step }: StepNode): boolean {
  return roleOf(step) !== "files" && !isOversight(step) && !step.process;
}

function longestRun(siblings: StepNode[], from: number): Run | null {
  let best: Run | null = null;
  // Plain replies all look alike from outside, so a round must hold a tool call or a failure.
  let isTelling = false;
  for (let length = 1; length <= LONGEST_ROUND; length++) {
    const last = siblings[from + length - 1];
    if (!last || last.shape === null) break;
    isTelling ||= last.exemplar !== null;
    const count = isTelling ? countRounds(siblings, from, length) : 0;
    const covered: number = best ? best.count * best.length : 0;
    if (count >= FEWEST_ROUNDS && count * length > covered) best = { length, count };
  }
  return best;
}

function countRounds(siblings: StepNode[], from: number, length: number): number {
  let end = from + length;
  while (end < siblings.length && siblings[end]?.shape === siblings[end - length]?.shape) end++;
  return Math.floor((end - from) / length);
}

function fold(firstKey: string, members: StepNode[], { length, count }: Run): Fold {
  const node: Fold = { ...branch(`fold:${firstKey}`), type: "fold", of: "repeats", count };
  node.children = members;
  let deeds = 0;
  for (const member of members) {
    deeds += Number(isDeed(member));
    member.isRepeat = deeds > length;
    absorb(node, member);
  }
  return node;
}
