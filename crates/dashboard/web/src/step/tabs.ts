import type { ComponentType } from "preact";
import { FilesTab } from "../files/FilesTab";
import { notedFiles } from "../files/steps";
import { Content } from "./Content";
import { ChangesTab } from "./context/Changes";
import { ContextTab } from "./context/Context";
import { ToolsTab } from "./context/Tools";
import { Details } from "./Details";
import { Raw } from "./Raw";
import type { text } from "./text";
import type { TabProps } from "./types";

interface Tab {
  /** Its `tab` in the address. */
  name: keyof typeof text.tabs;
  view: ComponentType<TabProps>;
  /** The steps that have it. By default, all. */
  isFor?: (props: TabProps) => boolean;
}

const isModel = ({ step }: TabProps) => step.kind === "model";

const FILES: Tab = { name: "files", view: FilesTab, isFor: (props) => props.hasCheckpoints };
const DETAILS: Tab = { name: "details", view: Details };

const AFTER_CONTENT: readonly Tab[] = [
  { name: "context", view: ContextTab, isFor: isModel },
  { name: "changes", view: ChangesTab, isFor: isModel },
  { name: "tools", view: ToolsTab, isFor: isModel },
  { name: "raw", view: Raw, isFor: isModel },
  FILES,
  DETAILS,
];

/** The first is where the step opens. */
export function tabsOf(props: TabProps): readonly [Tab, ...Tab[]] {
  if (notedFiles(props.step)) return [FILES, DETAILS];
  const others = AFTER_CONTENT.filter(({ isFor }) => isFor?.(props) ?? true);
  return [{ name: "content", view: Content }, ...others];
}
