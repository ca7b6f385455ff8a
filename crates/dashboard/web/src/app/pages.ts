import type { ComponentType } from "preact";
import { Agents } from "../agents/Agents";
import { Audit } from "../audit/Audit";
import { Compare } from "../compare/Compare";
import { Insights } from "../insights/Insights";
import { Interruptions } from "../interruptions/Interruptions";
import { Overview } from "../overview/Overview";
import { SessionPage } from "../session/SessionPage";
import { Sessions } from "../sessions/Sessions";
import { Tools } from "../tools/Tools";
import type { IconName } from "../ui/Icon";
import type { text } from "./text";

interface PageEntry {
  /** `:id` stands for one segment, which the view gets as `id`. */
  path: string;
  view: ComponentType<{ id: string }>;
  /**
   * Its place in the navigation: `g` and then `key` goes there. Such a page waits for the `facets`
   * that its scope needs, and any other is drawn at once.
   */
  nav?: [name: keyof typeof text.pages, icon: IconName, key: string];
}

export const PAGES: readonly PageEntry[] = [
  { path: "/", view: Overview, nav: ["overview", "overview", "o"] },
  { path: "/sessions", view: Sessions, nav: ["sessions", "list", "s"] },
  { path: "/sessions/:id", view: SessionPage },
  { path: "/sessions/:id/diff", view: Compare },
  { path: "/interruptions", view: Interruptions, nav: ["interruptions", "alert", "i"] },
  { path: "/tools", view: Tools, nav: ["tools", "tool", "t"] },
  { path: "/insights", view: Insights, nav: ["insights", "bulb", "n"] },
  { path: "/audit", view: Audit, nav: ["audit", "audit", "u"] },
  { path: "/agents", view: Agents, nav: ["agents", "agent", "a"] },
];
