import { Badge } from "../ui/Badge";
import { names, type StepStatus } from "../ui/names";
import { exitOf, type Process } from "./steps";
import { text } from "./text";

/** How a traced step ended, unless that was well. */
export function Ending({ process, status }: { process: Process; status: StepStatus }) {
  if (status === "ok") return null;
  if (status === "unanswered") return <Badge>{text.notEnded}</Badge>;
  const tone = process.out_of_memory ? "danger" : process.signal != null ? "warning" : "neutral";
  return <Badge tone={tone}>{exitOf(process) ?? names.stepStatus[status]}</Badge>;
}
