import { useState } from "preact/hooks";
import { mayChange } from "../api/standing";
import type { Schema } from "../api/types";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { useAttempt } from "../ui/useAttempt";
import { Editor } from "./Editor";
import { mark } from "./mark";
import styles from "./marks.module.css";
import { text } from "./text";

export function MarkButtons({ session }: { session: Schema<"SessionView"> }) {
  const [isEditing, setEditing] = useState(false);
  const { attempt, failure } = useAttempt();
  if (!mayChange()) return session.pinned ? <Badge tone="accent">{text.pinned}</Badge> : null;
  return (
    <span class={styles.buttons}>
      <Button
        variant="quiet"
        icon="pin"
        label={text.pin}
        aria-pressed={session.pinned}
        onClick={() => attempt(() => mark(session.id, { pinned: !session.pinned }))}
      />
      <Button variant="quiet" icon="tag" label={text.edit} onClick={() => setEditing(true)} />
      {failure}
      {isEditing && <Editor session={session} onClose={() => setEditing(false)} />}
    </span>
  );
}

export function Pin() {
  return (
    <span class={styles.pin} role="img" aria-label={text.pinned}>
      <Icon name="pin" size={14} />
    </span>
  );
}
