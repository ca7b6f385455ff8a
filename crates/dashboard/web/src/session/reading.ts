import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { get } from "../api/client";
import { EXCERPT_LENGTH, Excerpts, editionOf } from "./excerpts";
import { type Evidence, evidenceOf } from "./outline/evidence";
import { ancestors, type Node } from "./outline/nodes";
import { buildOutline, type Outline } from "./outline/outline";
import { type Lens, rowFor, rowsOf, type Toggles, toggled } from "./outline/rows";
import type { Excerpt, Step, Structure } from "./types";
import { type Selection, useSelection } from "./useSelection";

/** A session, and the reader's place in it. The views share it. */
export interface Reading extends Selection {
  structure: Structure;
  outline: Outline;
  evidence: Map<Node, Evidence>;
  excerpts: Excerpts;
  lens: Lens;
  toggles: Toggles;
  rows: Node[];
  /** The index of the current row, or -1. Unlike the selection, it can rest on a heading. */
  cursor: number;
  /** A new one for each time that a row is to be brought into sight: by default, the current. */
  aim: { at?: Node };
  scrollTo(node: Node | undefined): void;
  moveTo(node: Node | undefined): void;
  jumpTo(stepId: string | undefined): void;
  setOpen(nodes: Node[], open: boolean): void;
}

export const ReadingContext = createContext<Reading | null>(null);

export function useReading(): Reading {
  const reading = useContext(ReadingContext);
  if (!reading) throw new Error("A view of a session is drawn outside its page");
  return reading;
}

export function useNewReading(structure: Structure, lens: Lens): Reading {
  const { session, interruptions, is_whole } = structure;
  const outline = useMemo(() => buildOutline(structure), [structure]);
  const evidence = useMemo(() => evidenceOf(outline, interruptions), [outline, interruptions]);
  const excerpts = useMemo(() => excerptsOf(session.id), [session.id]);
  const selection = useSelection(structure, outline);
  const { selected } = selection;

  const [toggles, setToggles] = useState<Toggles>(new Map());
  /** The key of the heading or fold that the cursor has left the selection for. */
  const [aside, setAside] = useState<string>();
  const [aim, setAim] = useState<Reading["aim"]>({});
  const rows = useMemo(() => rowsOf(outline, lens, toggles), [outline, lens, toggles]);
  const cursor = useMemo(() => {
    const resting = aside === undefined ? -1 : rows.findIndex(({ key }) => key === aside);
    return resting < 0 && selected ? rowFor(selected, rows) : resting;
  }, [rows, aside, selected]);

  const setOpen = (nodes: Node[], open: boolean) => setToggles((old) => toggled(old, nodes, open));
  const rest = (key: string | undefined) => {
    setAside(key);
    setAim({});
  };
  const reveal = () => {
    if (!selected) return;
    setOpen(ancestors(selected), true);
    rest(undefined);
  };
  // Not on every new outline: a session that grows must leave the reader where they are.
  useLayoutEffect(reveal, [selected?.key, is_whole, lens]);

  return {
    ...{ structure, outline, evidence, excerpts, lens, toggles, rows, cursor, aim, setOpen },
    ...selection,
    scrollTo: (at) => setAim({ at }),
    moveTo(node) {
      if (node?.type === "step") selection.select(node.step.id);
      if (node) rest(node.type === "step" ? undefined : node.key);
    },
    jumpTo(stepId) {
      if (stepId === selected?.step.id) reveal();
      else if (stepId !== undefined) selection.visit(stepId);
    },
  };
}

/** Undefined while it loads, and null if there is none. */
export function useExcerpt(step: Step): Excerpt | null | undefined {
  const { excerpts } = useReading();
  useEffect(() => excerpts.want(step), [excerpts, step.id, editionOf(step)]);
  return excerpts.of(step.id).value;
}

function excerptsOf(session: string): Excerpts {
  return new Excerpts(async (ids) => {
    const query = { steps: ids.join(","), length: EXCERPT_LENGTH };
    return (await get("/sessions/{id}/excerpts", { path: { id: session }, query })).excerpts;
  });
}
