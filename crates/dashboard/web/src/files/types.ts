import type { Answer } from "../api/types";

export type StepFiles = Answer<"/sessions/{id}/steps/{step}/files">;
export type ChangedFile = StepFiles["files"][number];
export type FileDiff = Answer<"/sessions/{id}/steps/{step}/files/diff">;
export type Place = Answer<"/sessions/{id}/steps/{step}/workspace">;

/** A step, as the path of a request names it. */
export interface StepPath {
  id: string;
  step: string;
}
