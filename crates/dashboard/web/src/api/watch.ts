import { type Change, onChange } from "./changes";
import { writes } from "./client";

/** The changes after which an answer is out of date. */
export type Follows = "store" | "nothing" | { session: string; other?: string };

export type Load<T> = (signal: AbortSignal) => Promise<T>;
type Outcome<T> = { data: T } | { error: Error };

const MIN_REST_MS = 1000;
/** However busy the store is, a page keeps the server at work for a quarter of the time at most. */
const REST_PER_WORK = 3;

/** Loads something, and again whenever it may have changed, until it is stopped. */
export class Watch<T> {
  private request = new AbortController();
  private timer?: ReturnType<typeof setTimeout>;
  private isBusy = false;
  private isOutdated = false;
  private readonly subscriptions: (() => void)[];

  constructor(
    private readonly load: Load<T>,
    private readonly follows: Follows,
    private readonly report: (outcome: Outcome<T>) => void,
  ) {
    const writesAtStart = writes.peek();
    this.subscriptions = [
      onChange((change) => this.handle(change)),
      writes.subscribe((count) => count > writesAtStart && follows !== "nothing" && this.reload()),
    ];
    this.reload();
  }

  async reload() {
    this.cancel();
    this.request = new AbortController();
    this.isBusy = true;
    this.isOutdated = false;
    const { signal } = this.request;
    const start = Date.now();
    const outcome = await this.load(signal).then(
      (data) => ({ data }),
      (error: Error) => ({ error }),
    );
    if (signal.aborted) return;
    this.rest(Math.max(MIN_REST_MS, REST_PER_WORK * (Date.now() - start)));
    this.report(outcome);
  }

  stop() {
    this.cancel();
    for (const unsubscribe of this.subscriptions) unsubscribe();
  }

  private handle(change: Change) {
    if (!concerns(change, this.follows)) return;
    if (this.isBusy) this.isOutdated = true;
    else this.reload();
  }

  private rest(ms: number) {
    this.timer = setTimeout(() => {
      this.isBusy = false;
      if (this.isOutdated) this.reload();
    }, ms);
  }

  private cancel() {
    this.request.abort();
    clearTimeout(this.timer);
  }
}

function concerns(change: Change, follows: Follows): boolean {
  if (typeof follows === "string") return follows === "store";
  return change === "any" || change.some((id) => id === follows.session || id === follows.other);
}
