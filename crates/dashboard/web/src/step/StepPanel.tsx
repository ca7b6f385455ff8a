import { useQuery } from "../api/useQuery";
import { useKeys } from "../app/keys";
import { param, setParams } from "../app/router";
import { RollBackToStep } from "../rollback/buttons";
import { Button } from "../ui/Button";
import { Loaded } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { Alerts } from "./Alerts";
import { type CostBasis, Heading } from "./Heading";
import styles from "./StepPanel.module.css";
import { tabsOf } from "./tabs";
import { text } from "./text";
import type { Interruption, TabProps } from "./types";

interface Props {
  sessionId: string;
  /** An id or a number. */
  stepId: string;
  /** All of the session's, the gravest first. */
  interruptions: readonly Interruption[];
  costBasis?: CostBasis;
  hasCheckpoints: boolean;
  onClose: () => void;
}

/** One step in full. It fills its parent, and keeps its `tab` in the address. */
export function StepPanel(props: Props) {
  const { sessionId, stepId, interruptions, costBasis, hasCheckpoints, onClose } = props;
  const path = { id: sessionId, step: stepId };
  const query = useQuery(
    "/sessions/{id}/steps/{step}",
    { path },
    { follows: { session: sessionId } },
  );
  return (
    <aside class={styles.panel} aria-label={text.panel}>
      <div class={styles.close}>
        <Button variant="quiet" icon="close" label={text.close} onClick={onClose} />
      </div>
      <Loaded query={query}>
        {(step) => (
          <>
            <Heading step={step} costBasis={costBasis}>
              {hasCheckpoints && <RollBackToStep step={step} />}
            </Heading>
            <Alerts step={step} interruptions={interruptions} />
            <Tabbed sessionId={sessionId} step={step} hasCheckpoints={hasCheckpoints} />
          </>
        )}
      </Loaded>
    </aside>
  );
}

/** A tab that this step lacks stays in the address, for the next step that has it. */
function Tabbed(props: TabProps) {
  const tabs = tabsOf(props);
  const current = tabs.find(({ name }) => name === param("tab")) ?? tabs[0];
  const open = (name?: string) => setParams({ tab: name !== "content" && name }, { replace: true });
  const turn = (by: number) => () =>
    open(tabs.at((tabs.indexOf(current) + by) % tabs.length)?.name);
  useKeys(text.panel, [
    { keys: ["."], label: text.nextTab, run: turn(1) },
    { keys: [","], label: text.previousTab, run: turn(-1) },
  ]);
  const options = tabs.map(({ name }) => ({ value: name, label: text.tabs[name] }));
  return (
    <>
      <div class={styles.tabs}>
        <Tabs label={text.panel} value={current.name} options={options} onChange={open} />
      </div>
      <div
        key={`${props.step.id} ${current.name}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it.
        tabIndex={0}
        class={styles.scroller}
        role="tabpanel"
        aria-label={text.tabs[current.name]}
      >
        <div class={styles.body}>
          <current.view {...props} />
        </div>
      </div>
    </>
  );
}
