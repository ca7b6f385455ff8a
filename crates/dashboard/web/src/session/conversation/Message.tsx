import { isOversight } from "../../healing/steps";
import type { Node, StepNode } from "../outline/nodes";
import { useExcerpt } from "../reading";
import { Figures, nesting } from "../rows/feed";
import { KindIcon, Label, Toggle } from "../rows/Label";
import { Passage } from "../rows/Passage";
import { text } from "../text";
import styles from "./Conversation.module.css";

const REASONING_LINES = 3;
const RESULT_LINES = 3;

export function Message({ node }: { node: Node }) {
  return (
    <div class={styles.message} style={nesting(node)}>
      <Content node={node} />
    </div>
  );
}

function Content({ node }: { node: Node }) {
  if (node.type === "section") {
    return (
      <div class={styles.divider}>
        <Toggle node={node} />
        <Label node={node} isBrief={opensWithPrompt(node)} />
      </div>
    );
  }
  if (node.type === "step" && ["model", "thought"].includes(node.step.kind))
    return <Turn node={node} />;
  return (
    <div class={styles.card}>
      <div class={styles.line}>
        <KindIcon node={node} />
        <Label node={node} />
        {node.type === "step" && <Figures node={node} />}
        <Toggle node={node} />
      </div>
      {node.type === "step" && (node.step.kind === "tool" || isOversight(node.step)) && (
        <Result node={node} />
      )}
    </div>
  );
}

/** If so, the task's title would only say the same again. */
function opensWithPrompt({ children: [first] }: Node): boolean {
  return first?.type === "step" && first.step.kind === "model";
}

/** What was newly said to the model, and what it thought and answered. */
function Turn({ node }: { node: StepNode }) {
  const { prompt, reasoning, text: reply } = useExcerpt(node.step) ?? {};
  return (
    <>
      {prompt && (
        <div class={styles.prompt}>
          <span class="visually-hidden">{text.parts.prompt}</span>
          <Passage clip={prompt} form="prose" />
        </div>
      )}
      <div class={styles.speaker}>
        <KindIcon node={node} />
        <Label node={node} isBrief={!node.step.error} />
        <Figures node={node} />
      </div>
      {reasoning && (
        <div class={styles.reasoning}>
          <Passage clip={reasoning} form="prose" lines={REASONING_LINES} isQuiet />
        </div>
      )}
      {reply && <Passage clip={reply} form="markdown" />}
    </>
  );
}

function Result({ node }: { node: StepNode }) {
  const { result, images } = useExcerpt(node.step) ?? {};
  if (!result && !images) return null;
  return (
    <div class={styles.result}>
      {result && <Passage clip={result} form="code" lines={RESULT_LINES} isQuiet />}
      {images ? <small class="muted">{text.images(images)}</small> : null}
    </div>
  );
}
