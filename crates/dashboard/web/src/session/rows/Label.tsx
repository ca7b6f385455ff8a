import { useMemo } from "preact/hooks";
import { Replayed } from "../../compare/links";
import { roleOf } from "../../files/steps";
import { TallyBadge, Verdict } from "../../healing/badges";
import { tally } from "../../healing/steps";
import { countsOf, hasFailed, isProgram } from "../../processes/steps";
import { text as traced } from "../../processes/text";
import { InlineText } from "../../recorded";
import { iconOf, titleOf } from "../../step/looks";
import { Badge } from "../../ui/Badge";
import { formatCount, joinFacts } from "../../ui/format";
import { Icon, type IconName } from "../../ui/Icon";
import { interruptionName } from "../../ui/interruptionTypes";
import { names, SEVERITY_TONES } from "../../ui/names";
import {
  type Fold,
  type Node,
  PROCESSES,
  type Section,
  type StepNode,
  walk,
} from "../outline/nodes";
import { canClose, isOpen } from "../outline/rows";
import { useExcerpt, useReading } from "../reading";
import { text } from "../text";
import type { Step } from "../types";
import styles from "./Label.module.css";
import { shortName, shortPath } from "./names";

/** A node in one line: what it is, what it did, and what is amiss. */
export function Label({ node, isBrief }: { node: Node; isBrief?: boolean }) {
  return (
    <span class={styles.label}>
      {node.type === "section" && <SectionName section={node} isBrief={isBrief} />}
      {node.type === "fold" &&
        (node.of === "repeats" ? <FoldName fold={node} /> : <ProcessCounts fold={node} />)}
      {node.type === "step" && <StepName step={node.step} isBrief={isBrief} />}
      {node.type === "step" && <Status node={node} />}
      <Troubles node={node} />
    </span>
  );
}

export function KindIcon({ node }: { node: StepNode | Fold }) {
  const [icon, name] = kindOf(node);
  return (
    <span class={styles.icon} role="img" aria-label={name} title={name}>
      <Icon name={icon} size={14} />
    </span>
  );
}

function kindOf(node: StepNode | Fold): [IconName, string] {
  if (node.type === "fold")
    return node.of === "repeats" ? ["repeat", text.repeats] : ["terminal", traced.processes];
  const { kind, process } = node.step;
  return [iconOf(node.step), process ? traced.deeds[process.deed] : names.stepKind[kind]];
}

/** Opens and closes what is under a row. The keyboard does that through the row itself. */
export function Toggle({ node }: { node: Node }) {
  const { lens, toggles, setOpen } = useReading();
  if (!canClose(node, lens)) return null;
  const open = isOpen(node, toggles);
  return (
    <button
      type="button"
      class={styles.toggle}
      tabIndex={-1}
      aria-label={open ? text.collapse : text.expand}
      onClick={() => setOpen([node], !open)}
    >
      <Icon name={open ? "chevronDown" : "chevronRight"} size={12} />
    </button>
  );
}

function SectionName({ section: { key, task }, isBrief }: { section: Section; isBrief?: boolean }) {
  const taskless = key === PROCESSES ? traced.processes : text.sideCalls;
  return (
    <>
      <strong class="numeric">{task ? text.task(task.number) : taskless}</strong>
      {!isBrief && task?.title && (
        <span class="truncate">
          <InlineText text={task.title} />
        </span>
      )}
    </>
  );
}

function FoldName({ fold }: { fold: Fold }) {
  return (
    <>
      <strong class={styles.count} title={text.repeated(fold.count, fold.sums.steps)}>
        ×{formatCount(fold.count)}
      </strong>
      {fold.exemplar && <StepName step={fold.exemplar.step} />}
    </>
  );
}

function ProcessCounts({ fold }: { fold: Fold }) {
  const steps = useMemo(() => stepsUnder(fold), [fold]);
  return <span class="truncate">{joinFacts(...countsOf(steps))}</span>;
}

function StepName({ step, isBrief }: { step: Step; isBrief?: boolean }) {
  const { folder } = useReading().structure.session;
  const excerpt = useExcerpt(step);
  // That of a check is its verdict, in English.
  const headline = step.kind === "check" ? undefined : excerpt?.headline;
  const isCommand = step.kind === "tool" || step.process !== undefined;
  const about = !isBrief && (isCommand ? (headline ?? step.error) : (step.error ?? headline));
  const isNamedByCommand = about && step.process && isProgram(step.process);
  return (
    <span class="truncate" title={about || step.name}>
      {!isNamedByCommand && (
        <span class={styles.name}>
          <InlineText text={titleOf(step) ?? shortName(step)} />
        </span>
      )}{" "}
      {about && (
        <span class={isCommand || roleOf(step) ? styles.command : "muted"}>
          <InlineText text={shortPath(about, folder)} />
        </span>
      )}
    </span>
  );
}

function Status({ node: { step } }: { node: StepNode }) {
  return (
    <>
      {step.derived && <Badge title={text.derivedMeans}>{text.derived}</Badge>}
      {step.replayed && <Replayed />}
      <Verdict step={step} />
    </>
  );
}

/** The interruption that rests on a node, and the failures and the healing that it hides. */
function Troubles({ node }: { node: Node }) {
  const { evidence, lens, toggles } = useReading();
  const found = evidence.get(node);
  const own = node.type === "step" && hasFailed(node.step) ? 1 : 0;
  const isClosed = canClose(node, lens) && !isOpen(node, toggles);
  const hidden = isClosed ? node.sums.failures - own : 0;
  const name = found && interruptionName(found.interruption.type);
  return (
    <>
      {isClosed && <HiddenActions node={node} />}
      {hidden > 0 && <Badge tone="danger">{text.failures(hidden)}</Badge>}
      {found && (
        <Badge
          tone={SEVERITY_TONES[found.interruption.severity]}
          title={text.evidenceOf(`${name}`)}
        >
          <Icon name="alert" size={12} />
          <span class={found.isOrigin ? styles.origin : "visually-hidden"}>{name}</span>
        </Badge>
      )}
    </>
  );
}

function HiddenActions({ node }: { node: Node }) {
  const actions = useMemo(() => tally(stepsUnder(node)), [node]);
  return actions.map((it) => <TallyBadge key={it.action} {...it} />);
}

function stepsUnder(node: Node): Step[] {
  return walk(node.children).flatMap((it) => (it.type === "step" ? [it.step] : []));
}
