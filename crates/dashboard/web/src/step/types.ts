import type { Answer, Schema } from "../api/types";

export type Step = Answer<"/sessions/{id}/steps/{step}">;
export type Interruption = Answer<"/sessions/{id}">["interruptions"][number];
export type CallContext = Answer<"/sessions/{id}/steps/{step}/context">;
export type Request = NonNullable<CallContext["request"]>;
export type Insight = NonNullable<CallContext["insight"]>;
export type Difference = NonNullable<Insight["difference"]>;
export type Change = Difference["changes"][number];
export type Share = Insight["composition"][number];
export type Message = Schema<"Message">;

/** What each tab is given. */
export interface TabProps {
  sessionId: string;
  step: Step;
  /** Whether the files of the session's folder can be had. */
  hasCheckpoints: boolean;
}
