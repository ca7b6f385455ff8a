import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/fields";
import styles from "./Rollback.module.css";
import { text } from "./text";
import type { Plan, Rolling } from "./useRollback";

interface Props {
  plan: Plan;
  rolling: Rolling;
  onCancel: () => void;
}

/** It takes a tick and then a click, and a tick holds only for the preview that it was given to. */
export function Confirmation({ plan, rolling, onCancel }: Props) {
  const { preview, choices, isApplying, confirm } = rolling;
  const [accepted, accept] = useState<Plan | undefined>(undefined);
  const isAccepted = accepted === plan && !preview.isStale;
  const [written, deleted] = [plan.write.length, plan.delete.length];
  const isBlocked =
    (plan.conflicts.length > 0 && !choices.skip_conflicts) ||
    (plan.switched_branch && !choices.any_branch);
  return (
    <footer class={styles.confirmation}>
      {plan.can_apply ? (
        <Checkbox
          isChecked={isAccepted}
          isDisabled={preview.isStale || isApplying}
          onChange={(isChecked) => accept(isChecked ? plan : undefined)}
        >
          {text.accept}
        </Checkbox>
      ) : (
        <strong>{isBlocked ? text.blocked : text.nothingToDo}</strong>
      )}
      <div class={styles.buttons}>
        <Button disabled={isApplying} onClick={onCancel}>
          {text.cancel}
        </Button>
        {plan.can_apply && (
          <Button
            variant="danger"
            disabled={!isAccepted || isApplying}
            onClick={() => confirm(plan)}
          >
            {isApplying ? text.applying : text.apply(written, deleted)}
          </Button>
        )}
      </div>
    </footer>
  );
}
