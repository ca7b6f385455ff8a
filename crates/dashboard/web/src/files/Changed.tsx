import { useLayoutEffect, useRef } from "preact/hooks";
import { hrefWith, param } from "../app/router";
import { Absent } from "../recorded";
import { LinkRow, List, Section } from "../step/layout";
import { Badge } from "../ui/Badge";
import { Notice } from "../ui/Notice";
import { Diff } from "./Diff";
import styles from "./files.module.css";
import { PathChange } from "./parts";
import { text } from "./text";
import type { ChangedFile, StepFiles, StepPath } from "./types";

interface Props {
  at: StepPath;
  changes: StepFiles;
  /** A model call lists what its tools changed, but its workspace is from before they ran. */
  isCall: boolean;
}

/** A file that this step did not change stays in the address, for the next step that did. */
export function Changed({ at, changes, isCall }: Props) {
  const { files, total, round } = changes;
  const current = files.find(({ path }) => path === param("file")) ?? files[0];
  if (!current) return <Absent>{text.noChanges}</Absent>;
  return (
    <>
      {round.length > 1 && <Notice>{text.ranTogether(round)}</Notice>}
      <Section title={text.count(total, files.length)} hint={isCall && text.byItsTools}>
        <Choices files={files} current={current} />
      </Section>
      <Diff
        key={current.path}
        at={at}
        file={current}
        canOpen={!isCall && current.change !== "deleted"}
      />
    </>
  );
}

function Choices({ files, current }: { files: ChangedFile[]; current: ChangedFile }) {
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    list.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [current.path]);
  return (
    <nav ref={list} class={styles.choices} aria-label={text.views.changed}>
      <List>
        {files.map((file) => (
          <LinkRow
            key={file.path}
            href={hrefWith({ file: file.path })}
            isCurrent={file === current}
          >
            <PathChange {...file} />
            <Traits {...file} />
          </LinkRow>
        ))}
      </List>
    </nav>
  );
}

function Traits({ kind, mode, is_held, by }: ChangedFile) {
  return (
    <span class={styles.traits}>
      {kind !== "file" && <span>{text.kinds[kind]}</span>}
      {mode && <span>{`${mode.before} → ${mode.after}`}</span>}
      {!is_held && <span>{text.notKept}</span>}
      {by && by !== "session" && (
        <Badge tone={by === "rollback" ? "neutral" : "warning"}>{text.authors[by]}</Badge>
      )}
    </span>
  );
}
