import type { Schema } from "../api/types";
import { Marked } from "../recorded";
import { Button } from "../ui/Button";
import { RelativeTime } from "../ui/values";
import styles from "./marks.module.css";
import { text } from "./text";

interface Props {
  notes: readonly Schema<"NoteView">[];
  onRemove?: (id: string) => void;
}

export function Notes({ notes, onRemove }: Props) {
  if (notes.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
    <ul class={styles.notes} aria-label={text.notes} tabIndex={0}>
      {notes.map((note) => (
        <li key={note.id}>
          <p>
            <bdi>
              <Marked text={note.text} />
            </bdi>{" "}
            <small class="muted">
              {note.author && <bdi>{note.author} · </bdi>}
              <RelativeTime time={note.at} />
            </small>
          </p>
          {onRemove && (
            <Button
              variant="quiet"
              icon="close"
              label={text.removeNote}
              onClick={() => onRemove(note.id)}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
