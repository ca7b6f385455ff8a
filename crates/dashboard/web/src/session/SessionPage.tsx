import { param } from "../app/router";
import { Rollback } from "../rollback/Rollback";
import { Steering } from "../steering/Steering";
import { StepPanel } from "../step/StepPanel";
import { Notice } from "../ui/Notice";
import { Empty, Loaded } from "../ui/states";
import { Header } from "./header/Header";
import { Interruptions } from "./header/Interruptions";
import { Toolbar } from "./header/Toolbar";
import { gravestFirst } from "./outline/evidence";
import { ReadingContext, useNewReading } from "./reading";
import styles from "./SessionPage.module.css";
import { Split } from "./Split";
import { text } from "./text";
import type { Structure } from "./types";
import { hasCheckpoints, isLive, useStructure } from "./useStructure";
import { VIEWS } from "./views";

export function SessionPage({ id }: { id: string }) {
  return (
    <Loaded query={useStructure(id)}>{(structure) => <Session structure={structure} />}</Loaded>
  );
}

function Session({ structure }: { structure: Structure }) {
  const view = VIEWS.find(({ name }) => name === param("view")) ?? VIEWS[0];
  const reading = useNewReading(structure, view.lens);
  const { selected, missing, select } = reading;
  const panel = selected && (
    <StepPanel
      sessionId={structure.session.id}
      stepId={selected.step.id}
      interruptions={gravestFirst(structure.interruptions)}
      costBasis={structure.cost_basis}
      hasCheckpoints={hasCheckpoints(structure)}
      onClose={() => select(undefined)}
    />
  );
  return (
    <ReadingContext.Provider value={reading}>
      <Header structure={structure} />
      <Steering sessionId={structure.session.id} isLive={isLive(structure)} />
      <Interruptions />
      {missing && (
        <Notice tone="warning" isBanner>
          {text.noSuchStep(missing)}
        </Notice>
      )}
      <p class="visually-hidden" role="status">
        {selected && `${text.step(selected.number)}: ${selected.step.name}`}
      </p>
      <Split panel={panel}>
        <Toolbar views={VIEWS} current={view} />
        <div class={styles.view} role="tabpanel" aria-label={text.views[view.name]}>
          {structure.steps.length > 0 ? (
            <view.component />
          ) : (
            <Empty icon="list" title={text.noSteps} />
          )}
        </div>
      </Split>
      <Rollback sessionId={structure.session.id} isLive={isLive(structure)} />
    </ReadingContext.Provider>
  );
}
