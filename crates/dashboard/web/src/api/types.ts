import type { components, paths } from "./schema";

/** A named type of the API. */
export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

type Method = "get" | "post";

type Routes = { [P in keyof paths as P extends `/api/v1${infer Rest}` ? Rest : never]: paths[P] };

/** The paths below `/api/v1` that take the method `M`. */
export type Path<M extends Method = "get"> = {
  [P in keyof Routes]: Routes[P][M] extends undefined ? never : P;
}[keyof Routes];

export type Params<P extends keyof Routes, M extends Method = "get"> = Routes[P][M] extends {
  parameters: infer Given;
}
  ? Given
  : never;

export type Answer<P extends keyof Routes, M extends Method = "get"> = Routes[P][M] extends {
  responses: { 200: Json<infer Value> };
}
  ? Value
  : never;

export type Body<P extends Path<"post">> = Routes[P]["post"] extends {
  requestBody: Json<infer Value>;
}
  ? Value
  : never;

type Json<Value> = { content: { "application/json": Value } };
