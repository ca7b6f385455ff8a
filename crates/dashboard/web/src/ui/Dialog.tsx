import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button";
import { classes } from "./classes";
import styles from "./Dialog.module.css";
import { text } from "./text";

interface Props {
  title: ComponentChildren;
  isWide?: boolean;
  /** It cannot be closed for now. */
  isHeld?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, isWide, isHeld, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class={classes(styles.dialog, isWide && styles.wide)}
      aria-labelledby={id}
      closedby={isHeld ? "none" : "any"}
      onClose={onClose}
    >
      <header>
        <h2 id={id}>{title}</h2>
        <Button
          variant="quiet"
          icon="close"
          label={text.close}
          disabled={isHeld}
          onClick={() => dialog.current?.close()}
        />
      </header>
      {children}
    </dialog>
  );
}
