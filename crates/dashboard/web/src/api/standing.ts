import { signal } from "@preact/signals";
import type { Schema } from "./types";

/** What the server lets this browser do. An exported file has none, and so can do nothing. */
export const standing = signal<Schema<"Access"> | undefined>(undefined);

/** Whether it may tag, pin and resolve. */
export function mayChange(): boolean {
  return standing.value?.role === "admin";
}

/** Whether it may steer runs and answer approvals. */
export function isLocalOwner(): boolean {
  return standing.value?.is_local_owner === true;
}
