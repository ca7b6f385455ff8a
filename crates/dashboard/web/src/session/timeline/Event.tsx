import type { ComponentChildren } from "preact";
import { roleOf } from "../../files/steps";
import { classes } from "../../ui/classes";
import { formatDateTime, formatTime } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import type { Node, StepNode } from "../outline/nodes";
import { useExcerpt, useReading } from "../reading";
import { Figures, nesting } from "../rows/feed";
import { KindIcon, Label, Toggle } from "../rows/Label";
import { Passage } from "../rows/Passage";
import { text } from "../text";
import type { Clip, Excerpt, Step } from "../types";
import styles from "./Timeline.module.css";

const PREVIEW_LINES = 2;
/** Their line says what their parts leave out. */
const HEADLINED: Step["kind"][] = ["tool", "heal", "check"];

interface Props<Of> {
  node: Of;
  isUnfolded: boolean;
  onToggle: () => void;
}

export function Event({ node, ...folding }: Props<Node>) {
  return (
    <div class={styles.event} style={nesting(node)}>
      <Clock at={node.type === "step" ? node.start : node.sums.start} />
      <span class={styles.marker}>
        {node.type === "section" ? <Toggle node={node} /> : <KindIcon node={node} />}
      </span>
      {node.type === "step" ? (
        <Deed node={node} {...folding} />
      ) : (
        <div class={styles.line}>
          <Label node={node} />
          {node.type === "fold" && <Toggle node={node} />}
        </div>
      )}
    </div>
  );
}

function Clock({ at }: { at: number }) {
  const { structure, outline } = useReading();
  if (!outline.isTimed) return <span class={styles.timeless} />;
  const time = Date.parse(structure.session.started_at) + at;
  return (
    <time class={styles.clock} title={formatDateTime(time)}>
      {formatTime(time)}
    </time>
  );
}

/** A step, with what it said or with its arguments and result. */
function Deed({ node, isUnfolded, onToggle }: Props<StepNode>) {
  const { step } = node;
  const excerpt = useExcerpt(step);
  const parts = excerpt ? partsOf(step, excerpt, isUnfolded) : [];
  const hasBody = excerpt && partsOf(step, excerpt, true).length > 0;
  return (
    <>
      <div class={styles.line}>
        <Label node={node} isBrief={!HEADLINED.includes(step.kind) && hasBody === true} />
        <Figures node={node} />
        <span class={styles.toggle}>
          {step.kind === "agent" ? (
            <Toggle node={node} />
          ) : (
            hasBody && (
              <button
                type="button"
                aria-label={text.details}
                title={text.details}
                aria-expanded={isUnfolded}
                onClick={onToggle}
              >
                <Icon name={isUnfolded ? "collapse" : "expand"} size={12} />
              </button>
            )
          )}
        </span>
      </div>
      {parts.map(({ name, clip, form }) => (
        <Part key={name} name={text.parts[name]} isFailure={name === "error"}>
          <Passage
            clip={clip}
            form={isUnfolded || form === "code" ? form : "prose"}
            lines={isUnfolded ? undefined : PREVIEW_LINES}
            isQuiet={name === "thought" || (form === "code" && !isUnfolded)}
          />
        </Part>
      ))}
      {Boolean(excerpt?.images) && <Part name="">{text.images(excerpt?.images ?? 0)}</Part>}
    </>
  );
}

function Part({
  name,
  isFailure,
  children,
}: {
  name: string;
  isFailure?: boolean;
  children: ComponentChildren;
}) {
  return (
    <div class={classes(styles.part, isFailure && styles.failure)}>
      <span>{name}</span>
      {children}
    </div>
  );
}

type Form = "markdown" | "prose" | "code";

/** Folded, a tool's arguments and an action's trigger are left to the headline. */
function partsOf(step: Step, excerpt: Excerpt, isUnfolded: boolean) {
  if (roleOf(step) || step.process || step.blind_spot) return [];
  const isChange = step.kind === "state_change";
  const given = step.kind === "heal" ? "trigger" : "action";
  const error = step.error && !excerpt.result ? { text: step.error, is_cut: false } : null;
  const parts: [keyof typeof text.parts, Clip | null | undefined, Form][] = [
    ["prompt", excerpt.prompt, "prose"],
    ["thought", excerpt.reasoning, "markdown"],
    ["reply", excerpt.text, "markdown"],
    [
      isChange ? "before" : given,
      isUnfolded || !HEADLINED.includes(step.kind) ? excerpt.arguments : null,
      "code",
    ],
    [isChange ? "after" : "result", excerpt.result, step.kind === "heal" ? "prose" : "code"],
    ["error", error, "code"],
  ];
  return parts.flatMap(([name, clip, form]) => (clip ? [{ name, clip, form }] : []));
}
