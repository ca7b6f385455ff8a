import { Badge } from "../ui/Badge";
import { formatCount } from "../ui/format";

/** A count that ought to be 0. */
export function Mishaps({ count }: { count: number }) {
  if (count === 0) return <span class="muted">0</span>;
  return <Badge tone="danger">{formatCount(count)}</Badge>;
}
