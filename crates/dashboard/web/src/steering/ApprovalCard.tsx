import { useEffect, useState } from "preact/hooks";
import { post } from "../api/client";
import { InlineText, PlainText } from "../recorded";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { useAttempt } from "../ui/useAttempt";
import { timeLeft } from "./countdown";
import type { Approval } from "./live";
import { Prompt } from "./Prompt";
import styles from "./steering.module.css";
import { text } from "./text";

export function ApprovalCard({ approval }: { approval: Approval }) {
  const { id, tool, rule, command, expires_at } = approval;
  const [isDenying, setDenying] = useState(false);
  const { attempt, isBusy, failure } = useAttempt();
  const answer = (approve: boolean, reason?: string) =>
    post("/approvals/{id}", { path: { id } }, { approve, reason });
  return (
    <section class={styles.approval} aria-label={text.approval}>
      <header>
        <Icon name="shield" />
        <h2>{text.approval}</h2>
        <code class="truncate">
          <InlineText text={tool} />
        </code>
        <span class="muted truncate">
          {text.rule} <InlineText text={rule} />
        </span>
      </header>
      <div class={styles.command}>
        <PlainText text={command} isRaw />
      </div>
      {failure}
      {/* Below the command, so that its end is in sight when it is approved. */}
      <div class={styles.buttons}>
        <Countdown until={expires_at} />
        <Button icon="close" disabled={isBusy} onClick={() => setDenying(true)}>
          {text.deny}
        </Button>
        <Button
          variant="primary"
          icon="check"
          disabled={isBusy}
          onClick={() => attempt(() => answer(true))}
        >
          {text.approve}
        </Button>
      </div>
      {isDenying && (
        <Prompt
          words={text.denying}
          variant="danger"
          send={(reason) => answer(false, reason)}
          onClose={() => setDenying(false)}
        />
      )}
    </section>
  );
}

function Countdown({ until }: { until: string }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <span class="numeric" role="timer">
      {text.deniedIn(timeLeft(until, now))}
    </span>
  );
}
