import { signal } from "@preact/signals";
import { route } from "../app/router";
import { isSignedOut, token } from "./token";
import type { Answer, Body, Params, Path } from "./types";

/** Answers a request. `url` is below `/api/v1`, as `urlOf` makes it. */
export type Transport = (url: string, init: RequestInit) => Promise<Response>;

/** No answer came. */
export class UnreachableError extends Error {}

/** The server answered with an error. */
class RefusalError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function isRefusal(error: unknown, status: number): boolean {
  return error instanceof RefusalError && error.status === status;
}

/** Counts the changes that this page has made, so that what it shows can follow at once. */
export const writes = signal(0);

let transport: Transport = (url, init) => {
  const headers = new Headers(init.headers);
  if (token.peek()) headers.set("authorization", `Bearer ${token.peek()}`);
  const project = route.peek().query.get("project");
  if (project) headers.set("x-wakeline-project", encodeURIComponent(project));
  return fetch(`/api/v1${url}`, { ...init, headers }).catch((cause) => {
    throw new UnreachableError(url, { cause });
  });
};

export function setTransport(replacement: Transport) {
  transport = replacement;
}

export async function get<P extends Path>(
  path: P,
  params: Params<P>,
  signal?: AbortSignal,
): Promise<Answer<P>> {
  return (await send(urlOf(path, params), { signal })).json();
}

export async function getBlob<P extends Path>(path: P, params: Params<P>, signal?: AbortSignal) {
  return (await send(urlOf(path, params), { signal })).blob();
}

export async function post<P extends Path<"post">>(
  path: P,
  params: Params<P, "post">,
  body: Body<P>,
): Promise<Answer<P, "post">> {
  const answer = await consult(path, params, body);
  writes.value++;
  return answer;
}

/** A POST that changes nothing. */
export async function consult<P extends Path<"post">>(
  path: P,
  params: Params<P, "post">,
  body: Body<P>,
): Promise<Answer<P, "post">> {
  const headers = { "content-type": "application/json" };
  const init = { method: "POST", headers, body: JSON.stringify(body) };
  return (await send(urlOf(path, params), init)).json();
}

type Values = Record<string, unknown>;

/** Equal requests have equal URLs: the query is sorted, and has nothing that is not set. */
export function urlOf(template: string, params: unknown): string {
  const { path = {}, query = {} } = params as { path?: Values; query?: Values };
  const filled = template.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(`${path[name]}`));
  const given = Object.entries(query).filter(([, value]) => value != null);
  const search = new URLSearchParams(given.map(([name, value]) => [name, `${value}`]));
  search.sort();
  return search.size > 0 ? `${filled}?${search}` : filled;
}

async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await transport(url, init);
  if (response.ok) return response;
  if (response.status === 401) isSignedOut.value = true;
  const refusal = await response.json().catch(() => null);
  throw new RefusalError(response.status, refusal?.message ?? `HTTP ${response.status}`);
}
