import { post } from "../api/client";
import type { Body } from "../api/types";

/** The generated type requires each field that has a default. */
type Whole = Body<"/sessions/{id}/marks">;
export type Mark = Partial<Whole>;

export function mark(id: string, change: Mark) {
  return post("/sessions/{id}/marks", { path: { id } }, change as Whole);
}
