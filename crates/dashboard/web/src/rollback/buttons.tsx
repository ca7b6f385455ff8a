import { useMemo } from "preact/hooks";
import { type Named, roleOf } from "../files/steps";
import type { Step } from "../step/types";
import { Button } from "../ui/Button";
import { propose } from "./aim";
import { text } from "./text";

export function RollBackToStep({ step }: { step: Step }) {
  return (
    <Button variant="quiet" icon="history" onClick={() => propose({ to: "step", step })}>
      {text.toHere}
    </Button>
  );
}

export function RollBackSession({ steps }: { steps: readonly Named[] }) {
  const wasRolledBack = useMemo(() => steps.some((step) => roleOf(step) === "rollback"), [steps]);
  return (
    <>
      {wasRolledBack && <UndoRollback variant="quiet" />}
      <Button variant="quiet" icon="history" onClick={() => propose({ to: "start" })}>
        {text.toStart}
      </Button>
    </>
  );
}

export function UndoRollback({ variant }: { variant?: "quiet" }) {
  return (
    <Button variant={variant} icon="undo" onClick={() => propose({ to: "undo" })}>
      {text.undo}
    </Button>
  );
}
