import { useEffect, useRef, useState } from "preact/hooks";
import { AGEING_MS } from "../api/changes";
import { get } from "../api/client";
import { type Query, useLoad } from "../api/useQuery";
import { isSnapshot } from "../snapshot/mode";
import type { Structure } from "./types";

const FIRST_STEPS = 300;

/** A session's first steps at once, then all of them, and again whenever it grows. */
export function useStructure(id: string): Query<Structure> {
  const [isLong, setLong] = useState(false);
  // Changes are announced under the session's own id, and `id` may be an alias.
  const [ownId, setOwnId] = useState(id);
  const hasBegun = useRef(false);
  const load = (signal: AbortSignal) => {
    const first = hasBegun.current ? undefined : FIRST_STEPS;
    return get("/sessions/{id}", { path: { id }, query: { first } }, signal);
  };
  const query = useLoad(`${id} ${isLong}`, load, { follows: { session: ownId } });
  const { data, reload } = query;
  hasBegun.current ||= data !== undefined;
  useEffect(() => {
    if (!data) return;
    setOwnId(data.session.id);
    if (!data.is_whole) setLong(true);
    if (!isLive(data)) return;
    const timer = setTimeout(reload, AGEING_MS);
    return () => clearTimeout(timer);
  }, [data]);
  return { ...query, isStale: false };
}

/** An exported file holds none, whatever the session had. */
export function hasCheckpoints(structure: Structure): boolean {
  return structure.has_checkpoints && !isSnapshot;
}

export function isLive({ session }: Structure): boolean {
  return session.status === "running" || session.status === "idle";
}
