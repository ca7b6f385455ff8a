import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Input } from "../ui/fields";
import { useAttempt } from "../ui/useAttempt";
import styles from "./steering.module.css";
import { text } from "./text";

interface Props {
  /** With a `field`, the text is required. Without one it is a reason, and may be left out. */
  words: { title: string; effect: string; submit: string; field?: string };
  variant: "primary" | "danger";
  send: (written: string | undefined) => Promise<unknown>;
  onClose: () => void;
}

/** Says what is about to happen, and takes a line of text for it. */
export function Prompt({ words, variant, send, onClose }: Props) {
  const [draft, setDraft] = useState("");
  const { attempt, isBusy, failure } = useAttempt();
  const written = draft.trim() || undefined;
  const submit = (event: Event) => {
    event.preventDefault();
    attempt(() => send(written).then(onClose));
  };
  const label = words.field ?? text.reason;
  return (
    <Dialog title={words.title} isHeld={isBusy} onClose={onClose}>
      <form class={styles.form} onSubmit={submit}>
        <p>{words.effect}</p>
        <Input
          aria-label={label}
          placeholder={label}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          autofocus
        />
        {failure}
        <div class={styles.buttons}>
          <Button disabled={isBusy} onClick={onClose}>
            {text.cancel}
          </Button>
          <Button
            type="submit"
            variant={variant}
            disabled={isBusy || Boolean(words.field && !written)}
          >
            {words.submit}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
