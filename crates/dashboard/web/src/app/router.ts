import { signal } from "@preact/signals";

/** Parameters of an address. One that is empty, `false` or absent is left out; `true` is `1`. */
export type UrlParams = Record<string, string | number | boolean | null | undefined>;

/** What goes before a path: nothing on a server, and `#` in a file. */
let prefix = "";

export const route = signal({ path: "/", query: new URLSearchParams() });

/** Starts to follow the address, and to handle plain `<a>` links without a reload. */
export function routeBy(mode: "path" | "hash") {
  prefix = mode === "hash" ? "#" : "";
  addEventListener("popstate", readAddress);
  addEventListener("click", followLink);
  readAddress();
}

export function navigate(href: string, { replace = false } = {}) {
  const isHere = new URL(href, location.href).href === location.href;
  history[replace || isHere ? "replaceState" : "pushState"](null, "", href);
  readAddress();
}

export function param(name: string): string | undefined {
  return route.value.query.get(name) || undefined;
}

/** The parameter, if it is one of `choices`. */
export function choiceParam<T extends string>(name: string, choices: readonly T[]): T | undefined {
  return choices.find((choice) => choice === param(name));
}

/** Changes some parameters of the address. With `replace`, Back skips the state before. */
export function setParams(changes: UrlParams, options?: { replace?: boolean }) {
  navigate(hrefWith(changes), options);
}

/** Changes what a list holds, which takes it back to its first page. */
export function setFilters(changes: UrlParams, options?: { replace?: boolean }) {
  setParams({ ...changes, page: null }, options);
}

/** The present address, with some parameters changed. */
export function hrefWith(changes: UrlParams): string {
  const { path, query } = route.value;
  return hrefOf(path, { ...Object.fromEntries(query), ...changes });
}

/** It stays in the present project. */
export function hrefOf(path: string, params: UrlParams): string {
  const query = new URLSearchParams();
  const project = route.peek().query.get("project");
  for (const [name, value] of Object.entries<UrlParams[string]>({ project, ...params })) {
    if (value || value === 0) query.set(name, value === true ? "1" : `${value}`);
  }
  return `${prefix}${path}${query.size > 0 ? `?${query}` : ""}`;
}

/** Matches a path to a pattern in which `:id` stands for one segment. */
export function matchPath(pattern: string, path: string): { id: string } | undefined {
  const match = new RegExp(`^${pattern.replace(":id", "([^/]+)")}/?$`).exec(path);
  try {
    return match ? { id: decodeURIComponent(match[1] ?? "") } : undefined;
  } catch {
    return undefined;
  }
}

function readAddress() {
  const address = prefix ? location.hash.slice(1) : location.pathname + location.search;
  const [path, ...query] = address.split("?");
  route.value = { path: path || "/", query: new URLSearchParams(query.join("?")) };
}

function followLink(event: MouseEvent) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const href = link?.getAttribute("href");
  const isOurs = href?.startsWith(`${prefix}/`) && !href.startsWith("//") && !link?.target;
  const opensElsewhere = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!href || !isOurs || opensElsewhere || event.defaultPrevented) return;
  event.preventDefault();
  navigate(href);
}
