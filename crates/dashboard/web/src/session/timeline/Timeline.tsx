import { useState } from "preact/hooks";
import { useKeys } from "../../app/keys";
import { Processes } from "../../processes/Processes";
import { isContainer, type StepNode } from "../outline/nodes";
import type { Lens } from "../outline/rows";
import { useReading } from "../reading";
import { closesInFeed } from "../rows/feed";
import { Rows } from "../rows/Rows";
import { text } from "../text";
import { Event } from "./Event";
import styles from "./Timeline.module.css";

export const EVENTS: Lens = {
  shows: (node) => node.type !== "step" || !isWrapper(node),
  closes: closesInFeed,
};

export function Timeline() {
  const { rows, cursor } = useReading();
  const [unfolded, setUnfolded] = useState<readonly string[]>([]);
  const toggle = (key: string) =>
    setUnfolded(
      unfolded.includes(key) ? unfolded.filter((other) => other !== key) : [...unfolded, key],
    );
  const current = rows[cursor];
  useKeys(text.views.timeline, [
    { keys: ["e"], label: text.details, run: () => current && toggle(current.key) },
  ]);
  return (
    <div class={styles.beside}>
      <div class={styles.events}>
        <Rows role="feed" rowHeight={64} rowClass={styles.row}>
          {(node) => (
            <Event
              node={node}
              isUnfolded={unfolded.includes(node.key)}
              onToggle={() => toggle(node.key)}
            />
          )}
        </Rows>
      </div>
      <Processes />
    </div>
  );
}

/** A span that only wraps others adds nothing to the story, unless it failed. */
function isWrapper(node: StepNode): boolean {
  return node.step.kind === "other" && isContainer(node) && node.step.status !== "error";
}
