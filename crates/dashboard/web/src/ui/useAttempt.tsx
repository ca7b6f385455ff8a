import { useState } from "preact/hooks";
import { Notice } from "./Notice";
import { describeError } from "./states";
import { text } from "./text";

/** A request that a person makes, one at a time, with the notice of its failure. */
export function useAttempt() {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error | undefined>(undefined);
  const attempt = (request: () => Promise<unknown>) => {
    setBusy(true);
    setError(undefined);
    request()
      .catch(setError)
      .finally(() => setBusy(false));
  };
  const failure = error && (
    <div role="alert">
      <Notice tone="danger">
        {text.notDone} {describeError(error)}
      </Notice>
    </div>
  );
  return { attempt, isBusy, failure };
}
