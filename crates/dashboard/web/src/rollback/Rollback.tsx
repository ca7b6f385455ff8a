import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { isRefusal } from "../api/client";
import { FilePath } from "../files/parts";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { describeError, Loaded } from "../ui/states";
import { text as uiText } from "../ui/text";
import { type Aim, aim, propose } from "./aim";
import { UndoRollback } from "./buttons";
import { Confirmation } from "./Confirmation";
import { Preview } from "./Preview";
import styles from "./Rollback.module.css";
import { text } from "./text";
import { type Plan, useRollback } from "./useRollback";

interface Props {
  sessionId: string;
  isLive: boolean;
}

const close = () => propose(undefined);

/** The dialog that the buttons of a session's page open. */
export function Rollback(props: Props) {
  useEffect(() => close, [props.sessionId]);
  return aim.value ? <Opened key={aim.value.to} aim={aim.value} {...props} /> : null;
}

function Opened({ aim, sessionId, isLive }: Props & { aim: Aim }) {
  const rolling = useRollback(sessionId, aim);
  const { preview, failure, applied, isApplying } = rolling;
  const [title, about] = wordsFor(aim);
  const doneTitle = aim.to === "undo" ? text.undone : text.rolledBack;
  return (
    <Dialog title={applied ? doneTitle : title} isWide isHeld={isApplying} onClose={close}>
      {applied ? (
        <Applied plan={applied} canUndo={aim.to !== "undo"} />
      ) : (
        <div class={styles.body}>
          <p>{about}</p>
          {isLive && <Notice tone="warning">{text.stillRunning}</Notice>}
          {failure && <Failed failure={failure} />}
          <Loaded query={preview}>
            {(plan) => (
              <>
                <Preview plan={plan} rolling={rolling} />
                <Confirmation plan={plan} rolling={rolling} onCancel={close} />
              </>
            )}
          </Loaded>
        </div>
      )}
    </Dialog>
  );
}

function wordsFor(aim: Aim): [title: string, about: string] {
  if (aim.to === "start") return [text.startTitle, text.aboutStart];
  if (aim.to === "undo") return [text.undoTitle, text.aboutUndo];
  const { number, kind } = aim.step;
  return [text.stepTitle(number), (kind === "model" ? text.aboutCall : text.aboutStep)(number)];
}

function Failed({ failure }: { failure: Error }) {
  const isOutdated = isRefusal(failure, 409);
  return (
    <Outcome role="alert">
      <Notice tone={isOutdated ? "warning" : "danger"}>
        {isOutdated ? text.outdated : `${text.failed} ${describeError(failure)}`}
      </Notice>
    </Outcome>
  );
}

function Applied({ plan, canUndo }: { plan: Plan; canUndo: boolean }) {
  return (
    <div class={styles.body}>
      <Outcome role="status">
        <Notice tone="success">
          {text.applied(plan.write.length, plan.delete.length)} <FilePath path={plan.folder} />
        </Notice>
        {plan.done?.problem && <Notice tone="warning">{plan.done.problem}</Notice>}
        <p>
          {text.safety} <code>{plan.done?.safety_id}</code>
        </p>
      </Outcome>
      <div class={styles.buttons}>
        {canUndo && <UndoRollback />}
        <Button variant="primary" onClick={close}>
          {uiText.close}
        </Button>
      </div>
    </div>
  );
}

/** Takes the focus from the button that was pressed, which may be a long scroll further down. */
function Outcome({ role, children }: { role: "alert" | "status"; children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.focus(), []);
  return (
    <div ref={box} class={styles.outcome} role={role} tabIndex={-1}>
      {children}
    </div>
  );
}
