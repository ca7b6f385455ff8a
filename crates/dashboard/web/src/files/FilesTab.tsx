import { useQuery } from "../api/useQuery";
import { param, setParams } from "../app/router";
import { Absent, InlineText } from "../recorded";
import { List, Section } from "../step/layout";
import type { TabProps } from "../step/types";
import { optionsOf } from "../ui/fields";
import { formatDateTime, formatTime } from "../ui/format";
import { Loaded } from "../ui/states";
import { Segmented } from "../ui/Tabs";
import { Changed } from "./Changed";
import styles from "./files.module.css";
import { PathChange } from "./parts";
import { type NotedFiles, notedFiles } from "./steps";
import { text } from "./text";
import type { StepFiles } from "./types";
import { Workspace } from "./Workspace";

const SHORT_COMMIT = 7;

/** What a step changed, or the whole workspace after it. `show` and `file` are in the address. */
export function FilesTab({ sessionId, step, hasCheckpoints }: TabProps) {
  const at = { id: sessionId, step: step.id };
  const query = useQuery(
    "/sessions/{id}/steps/{step}/files",
    hasCheckpoints ? { path: at } : null,
    { follows: { session: sessionId } },
  );
  if (!hasCheckpoints || query.data?.checkpoint === null) return <Noted noted={notedFiles(step)} />;
  const shown = param("show") === "workspace" ? "workspace" : "changed";
  const show = (next: string) => setParams({ show: next !== "changed" && next }, { replace: true });
  return (
    <Loaded query={query}>
      {(changes) => (
        <>
          <div class={styles.bar}>
            <Segmented
              label={text.show}
              value={shown}
              options={optionsOf(text.views)}
              onChange={show}
            />
            {changes.checkpoint && <Checkpoint {...changes.checkpoint} />}
          </div>
          {shown === "changed" ? (
            <Changed at={at} changes={changes} isCall={step.kind === "model"} />
          ) : (
            <Workspace at={at} />
          )}
        </>
      )}
    </Loaded>
  );
}

function Checkpoint({ id, at, branch, head }: NonNullable<StepFiles["checkpoint"]>) {
  const position = [branch, head?.slice(0, SHORT_COMMIT)].filter(Boolean).join(" @ ");
  return (
    <p class={styles.facts}>
      <span>
        {text.checkpoint} <code>{id}</code>
      </span>
      <time title={formatDateTime(at)}>{formatTime(at)}</time>
      {position && (
        <code>
          <InlineText text={position} />
        </code>
      )}
    </p>
  );
}

/** With no checkpoint at hand, there are only the paths that the step itself names. */
function Noted({ noted }: { noted: NotedFiles | undefined }) {
  if (!noted) return <Absent>{text.noCheckpoint}</Absent>;
  const { files, total } = noted;
  return (
    <Section title={text.count(total, files.length)} hint={text.onlyPaths}>
      <List>
        {files.map((file) => (
          <div key={file.path} class={styles.noted}>
            <PathChange {...file} />
          </div>
        ))}
      </List>
    </Section>
  );
}
