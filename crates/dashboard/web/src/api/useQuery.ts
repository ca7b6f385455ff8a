import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { get, urlOf } from "./client";
import type { Answer, Params, Path } from "./types";
import { type Follows, type Load, Watch } from "./watch";

export interface Query<T> {
  /** The latest answer. It stays while a newer one loads, and if that fails. */
  data: T | undefined;
  error: Error | undefined;
  /** `data` answers an earlier question. */
  isStale: boolean;
  reload: () => void;
}

interface QueryOptions {
  /** By default, any change to the store. */
  follows?: Follows;
  /** Whether the last answer stays, as stale, when the question changes. By default it does. */
  keepsPrevious?: boolean;
}

/** Keeps the answer to a GET up to date. With `null` for `params`, nothing is asked. */
export function useQuery<P extends Path>(
  path: P,
  params: Params<P> | null,
  options?: QueryOptions,
): Query<Answer<P>> {
  const key = params === null ? null : urlOf(path, params);
  return useLoad(key, (signal) => get(path, params as Params<P>, signal), options);
}

interface State<T> {
  key?: string;
  data?: T;
  error?: Error;
}

/** As `useQuery`, for what takes more than one plain GET. `key` stands for the question. */
export function useLoad<T>(key: string | null, load: Load<T>, options?: QueryOptions): Query<T> {
  const { follows = "store", keepsPrevious = true } = options ?? {};
  const [state, setState] = useState<State<T>>({});
  const watch = useRef<Watch<T> | null>(null);
  const latestLoad = useRef(load);
  latestLoad.current = load;

  useLayoutEffect(() => {
    if (key === null) return;
    const started = new Watch(
      (signal) => latestLoad.current(signal),
      follows,
      (outcome) =>
        setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...outcome })),
    );
    watch.current = started;
    return () => {
      started.stop();
      watch.current = null;
    };
  }, [key, JSON.stringify(follows)]);

  const isCurrent = state.key === key;
  const data = isCurrent || (keepsPrevious && key !== null) ? state.data : undefined;
  return {
    data,
    error: isCurrent ? state.error : undefined,
    isStale: !isCurrent && data !== undefined,
    reload() {
      setState((old) => ({ ...old, error: undefined }));
      watch.current?.reload();
    },
  };
}
