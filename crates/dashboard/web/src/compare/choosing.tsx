import type { Schema } from "../api/types";
import { navigate, param, setParams } from "../app/router";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/fields";
import { sessionTitle } from "../ui/format";
import { diffHref } from "../ui/links";
import type { Column } from "../ui/Table";
import styles from "./Compare.module.css";
import { text } from "./text";
import { letterOf, SIDES } from "./types";

type Session = Schema<"SessionRow">;

/** For the list of sessions. The first that is ticked is A, and the latest is B. */
export function choiceColumn(): Column<Session, never> {
  return { header: text.compare, width: 80, cell: (session) => <Choice session={session} /> };
}

function Choice({ session }: { session: Session }) {
  const side = SIDES.find((side) => param(side) === session.id);
  const toggle = () => {
    const change = side ? { [side]: null } : { [param("a") ? "b" : "a"]: session.id };
    setParams(change, { replace: true });
  };
  return (
    <span class={styles.choice}>
      <Checkbox
        label={text.choose(sessionTitle(session))}
        isChecked={side !== undefined}
        onChange={toggle}
      >
        {side && letterOf(side)}
      </Checkbox>
    </span>
  );
}

export function Chosen() {
  const [a, b] = SIDES.map((side) => param(side));
  if (!a && !b) return null;
  return (
    <div class={styles.chosen}>
      <span role="status">{a && b ? text.chosen : text.chooseAnother}</span>
      {a && b && (
        <Button variant="primary" icon="compare" onClick={() => navigate(diffHref(a, b))}>
          {text.compare}
        </Button>
      )}
      <Button
        variant="quiet"
        icon="close"
        label={text.unchoose}
        onClick={() => setParams({ a: null, b: null }, { replace: true })}
      />
    </div>
  );
}
