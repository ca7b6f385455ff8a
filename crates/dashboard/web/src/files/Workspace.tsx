import { Fragment } from "preact";
import { isRefusal } from "../api/client";
import { useQuery } from "../api/useQuery";
import { hrefWith, param } from "../app/router";
import { PlainText, Rationed } from "../recorded";
import { LinkRow } from "../step/layout";
import { CopyButton } from "../ui/Copy";
import { formatBytes } from "../ui/format";
import { Icon, type IconName } from "../ui/Icon";
import { Loaded } from "../ui/states";
import styles from "./files.module.css";
import { FilePath, Remark, Sheet } from "./parts";
import { crumbsOf } from "./paths";
import { text } from "./text";
import type { Place, StepPath } from "./types";

type Skipped = keyof typeof text.skipped;

const ENTRIES_AT_ONCE = 200;
const ICONS: Record<Place["kind"], IconName> = { file: "file", folder: "folder", symlink: "link" };

/** A folder or a file as it was after a step. It stays open from one step to the next. */
export function Workspace({ at }: { at: StepPath }) {
  const path = param("file");
  const query = useQuery(
    "/sessions/{id}/steps/{step}/workspace",
    { path: at, query: { path } },
    { follows: { session: at.id }, keepsPrevious: false },
  );
  const { size, text: content, is_cut } = query.data ?? {};
  const head = (
    <>
      <Crumbs path={path} />
      {size != null && <span class="muted numeric">{formatBytes(size)}</span>}
      {content && !is_cut && <CopyButton value={content} />}
    </>
  );
  return (
    <Sheet label={text.views.workspace} head={head}>
      {isRefusal(query.error, 404) ? (
        <Remark>{text.didNotExist}</Remark>
      ) : (
        <Loaded query={query}>{(place) => <Content {...place} />}</Loaded>
      )}
    </Sheet>
  );
}

function Crumbs({ path }: { path: string | undefined }) {
  const crumbs = path ? crumbsOf(path) : [];
  return (
    <nav class={styles.crumbs} aria-label={text.path}>
      <a href={hrefWith({ file: null })} aria-current={!path}>
        {text.root}
      </a>
      {crumbs.map((crumb) => (
        <Fragment key={crumb.path}>
          {" / "}
          <a href={hrefWith({ file: crumb.path })} aria-current={crumb.path === path}>
            <FilePath path={crumb.name} />
          </a>
        </Fragment>
      ))}
    </nav>
  );
}

function Content({ kind, skipped, text: content, is_binary, is_cut, entries }: Place) {
  if (skipped) return <Remark>{text.aboutSkipped[skipped as Skipped]}</Remark>;
  if (kind === "folder") return <Entries entries={entries} />;
  if (is_binary) return <Remark>{text.binary}</Remark>;
  if (!content) return <Remark>{text.emptyFile}</Remark>;
  return (
    <>
      {kind === "symlink" && <Remark>{text.linksTo}</Remark>}
      {is_cut && <Remark>{text.cutFile}</Remark>}
      <div class={styles.content}>
        <PlainText text={content} isRaw />
      </div>
    </>
  );
}

function Entries({ entries }: Pick<Place, "entries">) {
  if (entries.length === 0) return <Remark>{text.emptyFolder}</Remark>;
  const foldersFirst = entries.toSorted(
    (a, b) => Number(b.kind === "folder") - Number(a.kind === "folder"),
  );
  return (
    <div class={styles.entries}>
      <Rationed items={foldersFirst} portion={ENTRIES_AT_ONCE}>
        {({ path, name, kind, skipped, size }) => (
          <LinkRow key={path} href={hrefWith({ file: path })}>
            <Icon name={ICONS[kind]} size={14} />
            <span class="visually-hidden">{text.kinds[kind]}</span>
            <FilePath path={name} />
            <span class={styles.traits}>
              {skipped && <span>{text.skipped[skipped as Skipped]}</span>}
              {size != null && <span>{formatBytes(size)}</span>}
            </span>
          </LinkRow>
        )}
      </Rationed>
    </div>
  );
}
