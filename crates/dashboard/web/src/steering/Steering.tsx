import { useState } from "preact/hooks";
import { post } from "../api/client";
import type { Schema } from "../api/types";
import { InlineText } from "../recorded";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { useAttempt } from "../ui/useAttempt";
import { ApprovalCard } from "./ApprovalCard";
import { type LiveState, useLiveState } from "./live";
import { Prompt } from "./Prompt";
import styles from "./steering.module.css";
import { text } from "./text";

/** What a person can do to a session that a live process holds. Of any other, it shows nothing. */
export function Steering({ sessionId, isLive }: { sessionId: string; isLive: boolean }) {
  const live = useLiveState(sessionId, isLive);
  if (!live?.state) return null;
  return (
    <section class={styles.steering} aria-label={text.steering}>
      <div class={styles.bar} data-tone={live.state === "paused" ? "warning" : undefined}>
        <Course live={live} />
        {live.can_steer && <Controls sessionId={sessionId} isPaused={live.state === "paused"} />}
      </div>
      {live.approvals.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
    </section>
  );
}

function Course({ live: { state, reason } }: { live: LiveState }) {
  const isHalted = state === "paused" || state === "stopped";
  return (
    <p class={styles.course} role="status">
      {isHalted && (
        <strong>
          <Icon name={state === "paused" ? "pause" : "stop"} size={14} />
          {text.courses[state]}
        </strong>
      )}{" "}
      {isHalted ? <InlineText text={reason ?? ""} /> : <span class="muted">{text.going}</span>}
    </p>
  );
}

function Controls({ sessionId, isPaused }: { sessionId: string; isPaused: boolean }) {
  const [asking, ask] = useState<"note" | "stop" | undefined>(undefined);
  const { attempt, isBusy, failure } = useAttempt();
  const steer = (action: Schema<"SteeringAction">, written?: string) =>
    post("/sessions/{id}/steer", { path: { id: sessionId } }, { action, text: written });
  const turn = isPaused ? "continue" : "pause";
  return (
    <>
      {failure}
      <div class={styles.buttons}>
        <Button
          variant={isPaused ? "primary" : "plain"}
          icon={isPaused ? "play" : "pause"}
          onClick={() => isBusy || attempt(() => steer(turn))}
        >
          {text[turn]}
        </Button>
        <Button icon="note" onClick={() => ask("note")}>
          {text.note}
        </Button>
        <Button icon="stop" onClick={() => ask("stop")}>
          {text.stop}
        </Button>
      </div>
      {asking && (
        <Prompt
          words={asking === "stop" ? text.stopping : text.noting}
          variant={asking === "stop" ? "danger" : "primary"}
          send={(written) => steer(asking, written)}
          onClose={() => ask(undefined)}
        />
      )}
    </>
  );
}
