import { useEffect } from "preact/hooks";
import { useQuery } from "../api/useQuery";
import { scope } from "../app/scope";
import { text as appText } from "../app/text";
import { LiveSessions } from "../overview/LiveSessions";
import { Page } from "../ui/Page";
import { Loaded } from "../ui/states";
import { useListKeys } from "../ui/useListKeys";
import styles from "./Agents.module.css";
import { AgentTable } from "./AgentTable";
import { Recorders } from "./Recorders";
import { Traced } from "./Traced";
import { Troubles } from "./Troubles";
import { text } from "./text";

/** A recorder's start, a store error and a refusal change nothing in the store. */
const LOOK_EVERY_MS = 5000;

export function Agents() {
  const within = { scripted: scope().scripted };
  const state = useQuery("/agents", { query: within });
  useEffect(() => {
    const timer = setInterval(() => document.hidden || state.reload(), LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  useListKeys();
  return (
    <Page title={appText.pages.agents} hint={text.hint}>
      <Loaded query={state}>
        {({ agents, recorders, traced, troubles }) => (
          <>
            <div class={styles.live}>
              <LiveSessions within={within} />
              <Recorders recorders={recorders} />
            </div>
            <Traced agents={traced} />
            <Troubles troubles={troubles} />
            <AgentTable agents={agents} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
