import { Ending } from "../processes/Ending";
import { text as traced } from "../processes/text";
import { Badge, type Tone } from "../ui/Badge";
import { formatCount, joinFacts } from "../ui/format";
import { Icon, type IconName } from "../ui/Icon";
import { names, STEP_STATUS_TONES } from "../ui/names";
import { ACTION_ICONS, type Effect, effectOf, type Judged, type Tally } from "./steps";
import { text } from "./text";

const LOOKS: Record<Effect, { tone: Tone; icon?: IconName }> = {
  helped: { tone: "success", icon: "check" },
  didNotHelp: { tone: "warning", icon: "close" },
  unknown: { tone: "neutral" },
  dryRun: { tone: "accent" },
};

/** How a step went. Only of an action or a check is it worth saying that it went well. */
export function Verdict({ step }: { step: Judged }) {
  const { kind, status } = step;
  if (step.process) return <Ending process={step.process} status={status} />;
  if (step.blind_spot) return null;
  if (step.incomplete)
    return (
      <Badge tone="warning" title={traced.incompleteMeans}>
        {traced.incomplete}
      </Badge>
    );
  const effect = effectOf(step);
  if (effect) return <Worded {...LOOKS[effect]} words={text.effects[effect]} />;
  if (kind === "check" && status === "ok") return <Worded {...LOOKS.helped} words={text.passed} />;
  if (status === "ok") return null;
  const isUndecided = kind === "check" && status === "cancelled";
  const words = isUndecided ? text.undecided : names.stepStatus[status];
  return <Worded tone={STEP_STATUS_TONES[status]} words={words} />;
}

export function TallyBadge({ action, count, effect }: Tally) {
  const name = text.actions[action] + (count > 1 ? ` ×${formatCount(count)}` : "");
  return (
    <Worded
      tone={effect ? LOOKS[effect].tone : "neutral"}
      icon={ACTION_ICONS[action]}
      words={joinFacts(name, effect && effect !== "unknown" && text.effects[effect])}
    />
  );
}

function Worded({ tone, icon, words }: { tone: Tone; icon?: IconName; words: string }) {
  return (
    <Badge tone={tone}>
      {icon && <Icon name={icon} size={12} />}
      {words}
    </Badge>
  );
}
