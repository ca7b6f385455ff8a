import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

export interface Binding {
  /** Alternatives. Each is a `KeyboardEvent.key`, `Space`, or two in a row such as `g s`. */
  keys: readonly string[];
  label: string;
  /** Absent where the browser does the work, and the key is only listed in the help. */
  run?: () => void;
  /** A key that is held down runs it only once. */
  isOnce?: boolean;
}

interface KeyGroup {
  title: string;
  bindings: readonly Binding[];
}

const SEQUENCE_MS = 1500;

/** The one table behind both the keys and their help. Of two groups with a key, the newer has it. */
export const keyGroups = signal<readonly { current: KeyGroup }[]>([]);

/** Binds keys, and lists them in the help under `title`, while the component is on screen. */
export function useKeys(title: string, bindings: readonly Binding[]) {
  const group = useRef<KeyGroup>({ title, bindings });
  group.current = { title, bindings };
  useLayoutEffect(() => {
    addEventListener("keydown", handleKey);
    keyGroups.value = [...keyGroups.peek(), group];
    return () => {
      keyGroups.value = keyGroups.peek().filter((other) => other !== group);
    };
  }, []);
}

let opening: { key: string; at: number } | undefined;

function handleKey(event: KeyboardEvent) {
  if (!isShortcut(event)) return;
  const key = event.key === " " ? "Space" : event.key;
  const before = opening && event.timeStamp - opening.at < SEQUENCE_MS ? `${opening.key} ` : "";
  const bindings = keyGroups.value.toReversed().flatMap((group) => group.current.bindings);
  const binding = bindings.find(({ keys, run }) => run && keys.includes(before + key));
  const opens = bindings.some(({ keys }) => keys.some((it) => it.startsWith(`${key} `)));
  opening = opens && !binding ? { key, at: event.timeStamp } : undefined;
  if (!binding) return;
  event.preventDefault();
  if (!(binding.isOnce && event.repeat)) binding.run?.();
}

/** Whether the key is meant for the page, and not for the browser or the focused control. */
function isShortcut(event: KeyboardEvent): boolean {
  const isModified = (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isModified || event.metaKey || event.defaultPrevented || event.isComposing) return false;
  const isIn = (selector: string) =>
    event.target instanceof Element && event.target.closest(selector);
  if (document.querySelector("dialog[open]")) return false;
  if (isIn("input:not([type=checkbox], [type=radio], [type=range]), textarea, select"))
    return false;
  if (/^(Arrow|Home|End)/.test(event.key)) return !isIn("[type=radio], [type=range]");
  return !(["Enter", " "].includes(event.key) && isIn("a, button, summary, input"));
}
