import { type ReadonlySignal, type Signal, signal } from "@preact/signals";
import type { Excerpt, Step } from "./types";

/** In characters, for each body. */
export const EXCERPT_LENGTH = 1500;

const BATCH = 100;
const KEPT = 3000;
/** Rows that fly past within this time are never asked for. */
const GATHERING_MS = 40;
const RETRY_MS = 3000;

interface Entry {
  /** Undefined until it has come, and null if there is none. */
  excerpt: Signal<Excerpt | null | undefined>;
  readers: number;
  wanted: string;
  held: string | null;
}

/** Fetches the text of the rows in sight, a batch at a time, and remembers it. */
export class Excerpts {
  private readonly entries = new Map<string, Entry>();
  private isBusy = false;

  constructor(private readonly fetch: (ids: string[]) => Promise<Excerpt[]>) {}

  of(id: string): ReadonlySignal<Excerpt | null | undefined> {
    return this.entry(id).excerpt;
  }

  /** Keeps the step's excerpt coming until the function that it gives is called. */
  want(step: Step): () => void {
    const entry = this.entry(step.id);
    entry.readers++;
    entry.wanted = editionOf(step);
    this.schedule(GATHERING_MS);
    return () => entry.readers--;
  }

  private entry(id: string): Entry {
    const known = this.entries.get(id);
    if (known) return known;
    const entry: Entry = { excerpt: signal(undefined), readers: 0, wanted: "", held: null };
    this.entries.set(id, entry);
    return entry;
  }

  private schedule(delay: number) {
    if (this.isBusy) return;
    this.isBusy = true;
    setTimeout(() => this.load(), delay);
  }

  private async load() {
    const batch = [...this.entries]
      .filter(([, entry]) => entry.readers > 0 && entry.held !== entry.wanted)
      .slice(0, BATCH)
      .map(([id, entry]) => ({ id, entry, edition: entry.wanted }));
    const ids = batch.map(({ id }) => id);
    const excerpts = ids.length > 0 ? await this.fetch(ids).catch(() => null) : [];
    this.isBusy = false;
    if (!excerpts) return this.schedule(RETRY_MS);
    for (const { id, entry, edition } of batch) {
      entry.held = edition;
      entry.excerpt.value = excerpts.find((excerpt) => excerpt.id === id) ?? null;
    }
    this.forgetOldest();
    if (batch.length > 0) this.schedule(GATHERING_MS);
  }

  private forgetOldest() {
    for (const [id, entry] of this.entries) {
      if (this.entries.size <= KEPT) return;
      if (entry.readers === 0) this.entries.delete(id);
    }
  }
}

/** Changes when a running step gets its result, or an action its effect. */
export function editionOf({ status, duration_ms, output_tokens, helped }: Step): string {
  return `${status} ${duration_ms} ${output_tokens} ${helped}`;
}
