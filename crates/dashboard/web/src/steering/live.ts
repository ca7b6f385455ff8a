import { useEffect } from "preact/hooks";
import { connection } from "../api/changes";
import { isLocalOwner } from "../api/standing";
import type { Schema } from "../api/types";
import { type Query, useQuery } from "../api/useQuery";

export type LiveState = Schema<"LiveState">;
export type Approval = Schema<"Approval">;

/** This state is in a process's memory, and can change with no change to the store. */
const POLL_MS = 3000;

export function useLiveState(id: string, isLive: boolean): LiveState | undefined {
  const params = isLocalOwner() ? { path: { id } } : null;
  const query = useQuery("/sessions/{id}/live", params, { follows: { session: id } });
  return usePolled(query, isLive || Boolean(query.data?.state));
}

export function useApprovals(): Approval[] {
  return usePolled(useQuery("/approvals", isLocalOwner() ? {} : null), true)?.approvals ?? [];
}

/** Gives nothing while the server does not answer, as nothing could be done about it then. */
function usePolled<T>({ data, error, reload }: Query<T>, canChange: boolean): T | undefined {
  const isConnected = connection.value === "live";
  useEffect(() => {
    if (!canChange || !isConnected || (data === undefined && !error)) return;
    // Once for each answer, so that a slow one is not cut off. A hidden tab catches up when shown.
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      reload();
    }, POLL_MS);
    return () => clearInterval(timer);
  }, [data, error, canChange, isConnected]);
  return isConnected ? data : undefined;
}
