import { useQuery } from "../api/useQuery";
import { choiceParam, param, setParams } from "../app/router";
import { optionsOf } from "../ui/fields";
import { Loaded } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import styles from "./Compare.module.css";
import { Heading } from "./Heading";
import { Outcomes } from "./Outcomes";
import { Picker } from "./Picker";
import { Steps } from "./Steps";
import { Summary } from "./Summary";
import { text } from "./text";
import type { Diff } from "./types";

/** The session `id` is A, and the one that the address names as `with` is B. */
export function Compare({ id }: { id: string }) {
  const other = param("with");
  return other ? <Comparison key={other} id={id} other={other} /> : <Picker id={id} />;
}

function Comparison(path: { id: string; other: string }) {
  const follows = { session: path.id, other: path.other };
  const query = useQuery("/sessions/{id}/diff/{other}", { path }, { follows });
  return <Loaded query={query}>{(diff) => <Views diff={diff} />}</Loaded>;
}

function Views({ diff }: { diff: Diff }) {
  const view = choiceParam("view", ["outcomes"]) ?? "steps";
  return (
    <>
      <Heading diff={diff} />
      <Summary diff={diff} />
      <div class={styles.tabs}>
        <Tabs
          label={text.comparison}
          value={view}
          options={optionsOf(text.views)}
          onChange={(view) => setParams({ view })}
        />
      </div>
      <div class={styles.view} role="tabpanel" aria-label={text.views[view]}>
        {view === "steps" ? <Steps diff={diff} /> : <Outcomes diff={diff} />}
      </div>
    </>
  );
}
