import { hrefWith } from "../app/router";
import { Absent } from "../recorded";
import { Facts, Given } from "../step/layout";
import { text as stepText } from "../step/text";
import type { Step } from "../step/types";
import { formatDuration } from "../ui/format";
import { exitOf, type Process } from "./steps";
import { text } from "./text";

export function ProcessBody({ step, process }: { step: Step; process: Process }) {
  const { deed, parent_id, cpu_ms } = process;
  const parent = parent_id && <a href={hrefWith({ step: parent_id })}>{text.parentProcess}</a>;
  return (
    <>
      <Given title={text.subjects[deed]} value={step.input} />
      {step.input == null && <Absent title={text.subjects[deed]}>{text.notKept}</Absent>}
      <Facts
        facts={[
          ["PID", step.pid],
          [text.ending, exitOf(process)],
          [text.cpuTime, cpu_ms != null && formatDuration(cpu_ms)],
          [text.parent, parent],
        ]}
      />
      <Given title={stepText.attributes} value={step.attributes} />
    </>
  );
}
