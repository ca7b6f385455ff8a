import { mayChange } from "../api/standing";
import type { Binding } from "../app/keys";
import { Button } from "../ui/Button";
import { inboxQuery } from "./inbox";
import { rule, type Target } from "./rulings";
import { text } from "./text";

const ACTIONS = [
  { state: "resolved", key: "r", icon: "check" },
  { state: "false_alarm", key: "f", icon: undefined },
  { state: "open", key: "o", icon: undefined },
] as const;

export function RulingButtons({ target, isQuiet }: { target: Target; isQuiet?: boolean }) {
  return actionsOn(target).map(({ key, icon, label, run }) => (
    <Button
      key={key}
      variant={isQuiet ? "quiet" : "plain"}
      icon={icon}
      title={`${label} (${key})`}
      onClick={run}
    >
      {label}
    </Button>
  ));
}

export function rulingKeys(target: Target | undefined): Binding[] {
  return target
    ? actionsOn(target).map(({ key, label, run }) => ({ keys: [key], label, run, isOnce: true }))
    : [];
}

/** What is open can be closed in two ways, and what is closed can be opened. */
function actionsOn(target: Target) {
  if (!mayChange()) return [];
  const isOne = "id" in target;
  const isOpen = inboxQuery().state === "open";
  return ACTIONS.filter(({ state }) => isOpen !== (state === "open")).map(
    ({ state, key, icon }) => ({
      icon,
      key: isOne ? key : key.toUpperCase(),
      label: (isOne ? text.ruleOne : text.ruleAll)[state],
      run: () => rule(target, state),
    }),
  );
}
