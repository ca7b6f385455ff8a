import { sum } from "../../ui/sum";
import type { Share } from "../types";

interface Group {
  component: Share["component"];
  /** `null` if the content was not kept. */
  tokens: number | null;
  usd: number | null;
  /** Whose results they are, the largest first. */
  tools: Share[];
}

/** One group for each component, in the order in which they first come. */
export function groupShares(shares: Share[]): Group[] {
  return [...new Set(shares.map(({ component }) => component))].map((component) => {
    const own = shares.filter((share) => share.component === component);
    const bySize = (a: Share, b: Share) => (b.estimated_tokens ?? 0) - (a.estimated_tokens ?? 0);
    return {
      component,
      tokens: sum(own.map((share) => share.estimated_tokens)),
      usd: sum(own.map((share) => share.estimated_cost_usd)),
      tools: own.filter(({ tool }) => tool).sort(bySize),
    };
  });
}
