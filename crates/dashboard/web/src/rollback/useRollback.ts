import { useState } from "preact/hooks";
import { consult, post } from "../api/client";
import type { Answer, Schema } from "../api/types";
import { type Query, useLoad } from "../api/useQuery";
import type { Aim } from "./aim";

const ROUTE = "/sessions/{id}/rollback";

export type Plan = Answer<typeof ROUTE, "post">;
export type Choices = Schema<"Choices">;

export interface Rolling {
  /** It is asked for again only after a choice or a failure, so it holds still while it is read. */
  preview: Query<Plan>;
  choices: Choices;
  choose(changes: Partial<Choices>): void;
  /** The server applies this very plan, or nothing. */
  confirm(plan: Plan): void;
  isApplying: boolean;
  failure: Error | undefined;
  applied: Plan | undefined;
}

const CAUTIOUS: Choices = { include_unsure: false, skip_conflicts: false, any_branch: false };

let latest: Promise<unknown> = Promise.resolve();

/** A preview locks the folder until it is done, even if nobody waits for it any more. */
function inTurn(ask: () => Promise<Plan>): Promise<Plan> {
  const answer = latest.then(ask, ask);
  latest = answer;
  return answer;
}

export function useRollback(sessionId: string, aim: Aim): Rolling {
  const [choices, setChoices] = useState(CAUTIOUS);
  const [failures, setFailures] = useState(0);
  const [failure, setFailure] = useState<Error | undefined>(undefined);
  const [isApplying, setApplying] = useState(false);
  const [applied, setApplied] = useState<Plan | undefined>(undefined);

  const params = { path: { id: sessionId } };
  const body = {
    ...choices,
    undo: aim.to === "undo",
    step: aim.to === "step" ? aim.step.id : undefined,
  };
  const preview = useLoad(
    JSON.stringify([body, failures]),
    () => inTurn(() => consult(ROUTE, params, body)),
    { follows: "nothing" },
  );
  const fail = (error: Error) => {
    setFailure(error);
    setFailures(failures + 1);
  };
  return {
    ...{ preview, choices, isApplying, failure, applied },
    choose(changes) {
      setFailure(undefined);
      setChoices({ ...choices, ...changes });
    },
    confirm({ fingerprint }) {
      setFailure(undefined);
      setApplying(true);
      post(ROUTE, params, { ...body, confirm: fingerprint })
        .then(setApplied, fail)
        .finally(() => setApplying(false));
    },
  };
}
