import { type Node, PROCESSES } from "../outline/nodes";
import type { Lens } from "../outline/rows";
import { useReading } from "../reading";
import { closesInFeed } from "../rows/feed";
import { Rows } from "../rows/Rows";
import styles from "./Conversation.module.css";
import { Message } from "./Message";
import { Player } from "./Player";
import { usePlayback } from "./usePlayback";

export const CHAT: Lens = { shows: isSaid, closes: closesInFeed };

export function Conversation() {
  const { cursor } = useReading();
  const playback = usePlayback();
  const upTo = playback.state === "off" || cursor < 0 ? undefined : cursor + 1;
  return (
    <>
      <Rows role="feed" rowHeight={96} rowClass={styles.row} upTo={upTo}>
        {draw}
      </Rows>
      <Player playback={playback} />
    </>
  );
}

function draw(node: Node) {
  return <Message node={node} />;
}

/** Of the spans that are neither calls nor a model's words, only those that failed. No processes. */
function isSaid(node: Node): boolean {
  if (node.type === "section") return node.key !== PROCESSES;
  if (node.type === "fold") return node.of === "repeats";
  const { kind, status, process, blind_spot } = node.step;
  return !process && (kind !== "other" || status === "error" || blind_spot === true);
}
