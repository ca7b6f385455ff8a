import { useState } from "preact/hooks";
import type { Schema } from "../api/types";
import { InlineText } from "../recorded";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Input } from "../ui/fields";
import { useAttempt } from "../ui/useAttempt";
import { type Mark, mark } from "./mark";
import styles from "./marks.module.css";
import { Notes } from "./Notes";
import { formatTag, parseTag } from "./tags";
import { text } from "./text";

interface Props {
  session: Schema<"SessionView">;
  onClose: () => void;
}

/** Each change is stored at once. */
export function Editor({ session, onClose }: Props) {
  const { attempt, isBusy, failure } = useAttempt();
  const send = (change: Mark, then?: () => void) =>
    isBusy || attempt(() => mark(session.id, change).then(then));
  return (
    <Dialog title={text.edit} onClose={onClose}>
      <div class={styles.editor}>
        <h3>{text.tags}</h3>
        <Tags tags={session.tags} onRemove={(name) => send({ untag: [name] })} />
        <Addition
          hint={text.newTag}
          label={text.addTag}
          isFirst
          onAdd={(typed, clear) => send({ tags: Object.fromEntries([parseTag(typed)]) }, clear)}
        />
        <h3>{text.notes}</h3>
        <Notes notes={session.notes} onRemove={(id) => send({ remove_note: id })} />
        <Addition
          hint={text.newNote}
          label={text.addNote}
          onAdd={(note, clear) => send({ note }, clear)}
        />
        {failure}
      </div>
    </Dialog>
  );
}

function Tags(props: { tags: Record<string, string>; onRemove: (name: string) => void }) {
  return (
    <ul class={styles.tags}>
      {Object.entries(props.tags).map(([name, value]) => (
        <li key={name}>
          <span class="truncate">
            <InlineText text={formatTag([name, value])} />
          </span>
          <Button
            variant="quiet"
            icon="close"
            label={text.removeTag(name)}
            onClick={() => props.onRemove(name)}
          />
        </li>
      ))}
    </ul>
  );
}

interface AdditionProps {
  hint: string;
  label: string;
  isFirst?: boolean;
  /** What was typed stays until `clear`, so that a failure does not lose it. */
  onAdd: (typed: string, clear: () => void) => void;
}

function Addition({ hint, label, isFirst, onAdd }: AdditionProps) {
  const [draft, setDraft] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    onAdd(draft.trim(), () => setDraft((latest) => (latest === draft ? "" : latest)));
  };
  return (
    <form onSubmit={submit}>
      <Input
        aria-label={label}
        placeholder={hint}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        autofocus={isFirst}
      />
      <Button type="submit" disabled={!draft.trim()}>
        {label}
      </Button>
    </form>
  );
}
