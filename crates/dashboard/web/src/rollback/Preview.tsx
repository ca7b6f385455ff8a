import type { ComponentChildren } from "preact";
import { FilePath } from "../files/parts";
import { Marked, Rationed } from "../recorded";
import type { Tone } from "../ui/Badge";
import { Checkbox } from "../ui/fields";
import { formatCount } from "../ui/format";
import styles from "./Rollback.module.css";
import { text } from "./text";
import type { Choices, Plan, Rolling } from "./useRollback";

const FIRST_PATHS = 8;
const PATHS_AT_ONCE = 200;

interface Props {
  plan: Plan;
  rolling: Rolling;
}

/** What stands in the way, then what would be lost, then what stays. */
export function Preview({ plan, rolling }: Props) {
  const { folder, switched_branch, conflicts, left, notes } = plan;
  const bare = (paths: string[]) => paths.map((path) => ({ path }));
  const unsure = plan.unsure.map(({ path, why }) => ({ path, why: text.doubts[why] }));
  const choice = (name: keyof Choices, isOffered: boolean) =>
    (isOffered || rolling.choices[name]) && <Choice name={name} rolling={rolling} />;
  return (
    <>
      <p>
        <span class="muted">{text.folder}</span> <FilePath path={folder} />
      </p>
      <Group name="branch" tone="warning" choice={choice("any_branch", Boolean(switched_branch))}>
        {switched_branch && <Switch {...switched_branch} />}
      </Group>
      <Paths
        name="conflicts"
        tone="warning"
        rows={conflicts}
        choice={choice("skip_conflicts", conflicts.length > 0)}
      />
      <Paths name="delete" tone="danger" rows={bare(plan.delete)} />
      <Paths name="write" tone="accent" rows={bare(plan.write)} />
      <Paths name="unsure" rows={unsure} choice={choice("include_unsure", unsure.length > 0)} />
      <Paths name="spared" rows={bare(plan.spared)} />
      <Paths name="left" rows={left} />
      <Group name="notes">
        {notes.length > 0 && (
          <ul>
            {notes.map((note) => (
              <li key={note} class={styles.note}>
                <Marked text={note} isRaw />
              </li>
            ))}
          </ul>
        )}
      </Group>
    </>
  );
}

function Choice({ name, rolling }: { name: keyof Choices; rolling: Rolling }) {
  return (
    <Checkbox
      isChecked={rolling.choices[name]}
      isDisabled={rolling.isApplying}
      onChange={(isChecked) => rolling.choose({ [name]: isChecked })}
    >
      {text.choices[name]}
    </Checkbox>
  );
}

function Switch({ from, to }: NonNullable<Plan["switched_branch"]>) {
  return (
    <p class={styles.row}>
      <FilePath path={`${from ?? text.noBranch} → ${to ?? text.noBranch}`} />
    </p>
  );
}

interface GroupProps {
  name: keyof typeof text.groups;
  tone?: Tone;
  choice?: ComponentChildren;
}

function Paths({ rows, ...group }: GroupProps & { rows: { path: string; why?: string }[] }) {
  return (
    <Group {...group} count={rows.length}>
      {rows.length > 0 && (
        <Rationed items={rows} first={FIRST_PATHS} portion={PATHS_AT_ONCE} frame={Rows}>
          {({ path, why }) => (
            <li key={path} class={styles.row}>
              <FilePath path={path} />
              {why && (
                <span class="muted">
                  <Marked text={why} isRaw />
                </span>
              )}
            </li>
          )}
        </Rationed>
      )}
    </Group>
  );
}

function Rows({ children }: { children: ComponentChildren }) {
  return <ul>{children}</ul>;
}

function Group(props: GroupProps & { count?: number; children: ComponentChildren }) {
  const { name, tone = "neutral", count, choice, children } = props;
  if (!children && !choice) return null;
  const { title, hint } = text.groups[name];
  return (
    <section class={styles.group} data-tone={tone} aria-label={title}>
      <header>
        <h3>{title}</h3>
        {count ? <span class="numeric">{formatCount(count)}</span> : null}
        <span>{hint}</span>
      </header>
      {children}
      {choice}
    </section>
  );
}
