import { useMemo } from "preact/hooks";
import { useQuery } from "../api/useQuery";
import { hrefWith } from "../app/router";
import { Folded, Marked, Rationed } from "../recorded";
import { formatBytes, formatCount } from "../ui/format";
import { Loaded } from "../ui/states";
import styles from "./Diff.module.css";
import { type Line, linesOf } from "./hunks";
import { FilePath, Remark, Sheet } from "./parts";
import { text } from "./text";
import type { ChangedFile, FileDiff, StepPath } from "./types";

const LINES_AT_ONCE = 500;
const LONGEST_LINE = { characters: 1_000, lines: 1 };

interface Props {
  at: StepPath;
  file: ChangedFile;
  /** Whether the step's workspace has the file as this change left it. */
  canOpen: boolean;
}

export function Diff({ at, file, canOpen }: Props) {
  const { path, change, kind, size, mode, is_held, by } = file;
  const hasContent = is_held && kind !== "folder";
  const query = useQuery(
    "/sessions/{id}/steps/{step}/files/diff",
    hasContent ? { path: at, query: { path } } : null,
    { follows: { session: at.id } },
  );
  const head = (
    <>
      <FilePath path={path} />
      {query.data && <Tally {...query.data} />}
      {size != null && <span class="muted numeric">{formatBytes(size)}</span>}
      {canOpen && <a href={hrefWith({ show: "workspace", file: path })}>{text.open}</a>}
    </>
  );
  return (
    <Sheet label={text.diff} head={head}>
      {(by === "others" || by === "unsure") && <Remark>{text.aboutAuthors[by]}</Remark>}
      {mode && <Remark>{text.modeChanged(mode.before, mode.after)}</Remark>}
      {!is_held && <Remark>{text.aboutNotKept}</Remark>}
      {kind === "folder" && <Remark>{text.onlyFolder}</Remark>}
      {hasContent && (
        <Loaded query={query}>{(diff) => <Hunks diff={diff} change={change} />}</Loaded>
      )}
    </Sheet>
  );
}

function Tally({ added, removed }: FileDiff) {
  if (added + removed === 0) return null;
  return (
    <span class={styles.tally} title={text.tally(added, removed)}>
      <span data-tone="success">+{formatCount(added)}</span>{" "}
      <span data-tone="danger">−{formatCount(removed)}</span>
    </span>
  );
}

function Hunks({ diff, change }: { diff: FileDiff; change: ChangedFile["change"] }) {
  const lines = useMemo(() => linesOf(diff.text), [diff.text]);
  if (diff.is_binary) return <Remark>{text.binary}</Remark>;
  if (lines.length === 0 && !diff.is_cut) {
    return <Remark>{change === "modified" ? text.sameContent : text.emptyFile}</Remark>;
  }
  return (
    <>
      {diff.is_cut && <Remark>{text.cutDiff}</Remark>}
      <div class={styles.lines}>
        <Rationed items={lines} portion={LINES_AT_ONCE}>
          {(line, index) => <Row key={index} {...line} />}
        </Rationed>
      </div>
    </>
  );
}

const FORMS = {
  same: { sign: " ", Text: "span" },
  added: { sign: "+", Text: "ins" },
  removed: { sign: "−", Text: "del" },
} as const;

function Row({ kind, text: content, before, after }: Line) {
  if (kind === "hunk" || kind === "noNewline") {
    return <p class={styles[kind]}>{kind === "hunk" ? content : text.noNewline}</p>;
  }
  const { sign, Text } = FORMS[kind];
  return (
    <div class={styles.line} data-kind={kind}>
      <span class={styles.number}>{before}</span>
      <span class={styles.number}>{after}</span>
      <span class={styles.sign}>{sign}</span>
      <Text class={styles.code}>
        <Folded text={content} extent={LONGEST_LINE}>
          {(shown) => <Marked text={shown} isRaw />}
        </Folded>
      </Text>
    </div>
  );
}
