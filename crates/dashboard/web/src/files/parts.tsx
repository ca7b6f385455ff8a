import type { ComponentChildren } from "preact";
import { Marked } from "../recorded";
import { Badge, type Tone } from "../ui/Badge";
import styles from "./files.module.css";
import { text } from "./text";
import type { ChangedFile } from "./types";

const TONES: Record<ChangedFile["change"], Tone> = {
  added: "success",
  modified: "accent",
  deleted: "danger",
};

/** A name in full, with its spaces, and with marks for what could pass it off as another. */
export function FilePath({ path }: { path: string }) {
  return (
    <bdi class={styles.path} dir="ltr">
      <Marked text={path} isRaw />
    </bdi>
  );
}

/** The start of a row in a list of changes. */
export function PathChange({ path, change }: Pick<ChangedFile, "path" | "change">) {
  return (
    <>
      <span class={styles.change}>
        <Badge tone={TONES[change]}>{text.changes[change]}</Badge>
      </span>
      <FilePath path={path} />
    </>
  );
}

interface SheetProps {
  label: string;
  head: ComponentChildren;
  children: ComponentChildren;
}

/** The frame around one file's diff or content. */
export function Sheet({ label, head, children }: SheetProps) {
  return (
    <section class={styles.sheet} aria-label={label}>
      <header>{head}</header>
      {children}
    </section>
  );
}

/** A line of a `Sheet` in Wakeline's own words. */
export function Remark({ children }: { children: ComponentChildren }) {
  return <p class={styles.remark}>{children}</p>;
}
