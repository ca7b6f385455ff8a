import { type StepNode, tokensOf } from "../outline/nodes";
import { countWhile } from "./search";

/** What a session had used up by each of its calls: dollars, or tokens where none has a price. */
interface Spending {
  unit: "cost" | "tokens";
  points: { time: number; total: number }[];
}

export function spendingOf(steps: StepNode[]): Spending | null {
  const unit = steps.some(({ step }) => step.cost_usd) ? "cost" : "tokens";
  const points: Spending["points"] = [];
  let total = 0;
  for (const { step, start } of steps) {
    const amount = unit === "cost" ? step.cost_usd : tokensOf(step);
    if (!amount) continue;
    total += amount;
    points.push({ time: start, total });
  }
  return points.length > 0 ? { unit, points } : null;
}

export function spentBy({ points }: Spending, time: number): number {
  return points[countWhile(points, (point) => point.time <= time) - 1]?.total ?? 0;
}
