import { signal } from "@preact/signals";
import { get, isRefusal } from "./client";
import { standing } from "./standing";
import { isSignedOut, objection } from "./token";

/** The ids of the sessions that have changed, or `"any"` when there is no telling. */
export type Change = readonly string[] | "any";

const RETRY_MS = 2000;
const PAUSE_MS = 250;
/** A session turns idle, and later ends, with no change to the store. */
export const AGEING_MS = 60_000;

export const connection = signal<"connecting" | "live" | "lost">("connecting");

const listeners = new Set<(change: Change) => void>();
let stamp: number | undefined;
let announcedAt = Date.now();

/** Returns a function that ends the subscription. */
export function onChange(listener: (change: Change) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function announce(change: Change) {
  announcedAt = Date.now();
  for (const listener of listeners) listener(change);
}

/** Announces what any process changes in the store, while the tab is visible. */
export function followChanges() {
  let following = new AbortController();
  const restart = () => {
    // A browser has few connections to a host, and hidden tabs would hold them all.
    following.abort();
    following = new AbortController();
    follow(following.signal);
  };
  document.addEventListener("visibilitychange", restart);
  restart();
}

async function follow(stop: AbortSignal) {
  const isWanted = () => !document.hidden || connection.value === "connecting";
  while (isWanted() && !stop.aborted && !isSignedOut.value) {
    try {
      if (!standing.value) await learnStanding(stop);
      await nextChange(stop);
    } catch {
      if (!stop.aborted) connection.value = "lost";
    }
    const pause = connection.value === "lost" ? RETRY_MS : PAUSE_MS;
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function learnStanding(stop: AbortSignal) {
  try {
    standing.value = await get("/access", {}, stop);
  } catch (error) {
    if (error instanceof Error && (isRefusal(error, 400) || isRefusal(error, 403))) {
      objection.value = error.message;
      isSignedOut.value = true;
    }
    throw error;
  }
}

async function nextChange(stop: AbortSignal) {
  const wasLost = connection.value === "lost";
  const after = wasLost ? undefined : stamp;
  const answer = await get("/changes", { query: { after } }, stop);
  stamp = answer.stamp;
  connection.value = "live";
  if (wasLost) announce("any");
  else if (after !== undefined && after !== stamp) announce(answer.sessions);
  else if (Date.now() - announcedAt > AGEING_MS) announce([]);
}
