import type { ComponentChildren } from "preact";
import type { Schema } from "../api/types";
import { text as files } from "../files/text";
import { InlineText } from "../recorded";
import { Badge, type Tone } from "../ui/Badge";
import { Card } from "../ui/Card";
import { formatCount } from "../ui/format";
import { interruptionName } from "../ui/interruptionTypes";
import { stepHref } from "../ui/links";
import { type Column, Table } from "../ui/Table";
import styles from "./Compare.module.css";
import { formatChange } from "./figures";
import { text } from "./text";
import { type Diff, letterOf, SIDES, type Side } from "./types";

type Tally = Schema<"DiffTally">;
type File = Schema<"FileResult">;
type Check = Schema<"CheckResult">;

const MOST_ROWS = 200;
const VERDICT_TONES: Record<Schema<"CheckVerdict">, Tone> = {
  passed: "success",
  failed: "danger",
  undecided: "warning",
};

export function Outcomes({ diff }: { diff: Diff }) {
  const interruptions = diff.interruptions.map((it) => ({
    ...it,
    name: interruptionName(it.name as Schema<"InterruptionKind">),
  }));
  const named = diff.files.map((file) => ({ ...file, name: file.path }));
  const lacking = SIDES.filter((side) => !diff[side].has_checkpoints);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
    <div class={styles.outcomes} tabIndex={0}>
      <Outcome title={text.tools} rows={byChange(diff.tools)} columns={tallyColumns()} />
      <Outcome title={text.interruptions} rows={byChange(interruptions)} columns={tallyColumns()} />
      <Outcome
        title={text.files}
        caveat={lacking.map((side) => text.noCheckpoints(letterOf(side))).join(" ")}
        rows={named.toSorted((it, next) => Number(it.same_content) - Number(next.same_content))}
        columns={fileColumns(diff)}
      />
      <Outcome title={text.checks} rows={diff.checks} columns={checkColumns(diff)} />
    </div>
  );
}

interface OutcomeProps<Row> {
  title: string;
  caveat?: string;
  rows: Row[];
  /** Those after the name. */
  columns: Column<NoInfer<Row>>[];
}

function Outcome<Row extends { name: string }>({
  title,
  caveat,
  rows,
  columns,
}: OutcomeProps<Row>) {
  const name = { header: text.name, cell: (row: Row) => <InlineText text={row.name} /> };
  const note = caveat || (rows.length === 0 && text.none);
  return (
    <Card title={title} hint={rows.length > MOST_ROWS && text.more(MOST_ROWS)} isFlush>
      {note && <p class={styles.note}>{note}</p>}
      {rows.length > 0 && (
        <Table
          label={title}
          columns={[name, ...columns]}
          rows={rows.slice(0, MOST_ROWS)}
          rowKey={(row) => row.name}
        />
      )}
    </Card>
  );
}

function byChange(tallies: Tally[]): Tally[] {
  return tallies.toSorted((it, next) => Math.abs(next.b - next.a) - Math.abs(it.b - it.a));
}

function sideColumns<Row>(width: number, cell: (row: Row, side: Side) => ComponentChildren) {
  return SIDES.map((side) => ({
    header: letterOf(side),
    width,
    cell: (row: Row) => cell(row, side),
  }));
}

function tallyColumns(): Column<Tally>[] {
  const counts = sideColumns<Tally>(72, (tally, side) => formatCount(tally[side]));
  const cell = ({ a, b }: Tally) => formatChange(a, b, formatCount);
  return [...counts, { header: text.change, width: 88, cell }].map((it) => ({
    ...it,
    isNumeric: true,
  }));
}

function fileColumns(diff: Diff): Column<File>[] {
  const happening = (file: File, side: Side) => {
    const own = file[side];
    if (own) return files.changes[own];
    return <span class="muted">{diff[side].has_checkpoints ? text.untouched : text.unknown}</span>;
  };
  const cell = ({ same_content }: File) => {
    if (same_content === false) return <Badge tone="warning">{text.differs}</Badge>;
    return <span class="muted">{same_content ? text.states.same : text.unknown}</span>;
  };
  return [...sideColumns(96, happening), { header: text.content, width: 96, cell }];
}

function checkColumns(diff: Diff): Column<Check>[] {
  return sideColumns<Check>(112, (check, side) => {
    const outcome = check[side];
    if (!outcome) return <span class="muted">{text.notRun}</span>;
    const { step_number, verdict, passed_tests, failed_tests } = outcome;
    const tests = passed_tests == null ? undefined : text.tests(passed_tests, failed_tests ?? 0);
    return (
      <a href={stepHref(diff[side].session.id, step_number)} title={tests}>
        <Badge tone={VERDICT_TONES[verdict]}>{text.verdicts[verdict]}</Badge>
      </a>
    );
  });
}
