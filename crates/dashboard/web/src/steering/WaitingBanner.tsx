import { route } from "../app/router";
import { InlineText } from "../recorded";
import { joinFacts } from "../ui/format";
import { sessionHref } from "../ui/links";
import { Notice } from "../ui/Notice";
import { useApprovals } from "./live";
import styles from "./steering.module.css";
import { text } from "./text";

const MOST_LINKS = 5;

/** Leads to the sessions that wait for a person, other than the one in view. */
export function WaitingBanner() {
  const elsewhere = useApprovals().filter(
    ({ session_id }) => route.value.path !== `/sessions/${encodeURIComponent(session_id)}`,
  );
  if (elsewhere.length === 0) return null;
  return (
    <Notice tone="warning" isBanner>
      <div class={styles.waiting}>
        <strong>{text.waiting(elsewhere.length)}</strong>
        {elsewhere.slice(0, MOST_LINKS).map(({ id, session_id, agent, command }) => (
          <a key={id} class="truncate" href={sessionHref(session_id)}>
            <InlineText text={joinFacts(agent, command)} />
          </a>
        ))}
      </div>
    </Notice>
  );
}
