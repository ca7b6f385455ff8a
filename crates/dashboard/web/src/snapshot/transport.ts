import type { Transport } from "../api/client";
import type { Answer } from "../api/types";
import { fromBase64 } from "../recorded/media";
import { text } from "./text";
import { unpack } from "./unpack";

/** What `wakeline export --format html` embeds. The unknowns are packed. */
export interface Snapshot {
  version: string;
  exported_at: string;
  session: string;
  structure: unknown;
  steps: Record<string, Record<string, unknown>>;
  media: Record<string, unknown>;
  pool: unknown[];
}

type Structure = Answer<"/sessions/{id}">;
type Excerpt = Answer<"/sessions/{id}/excerpts">["excerpts"][number];

const CLIPS = ["prompt", "reasoning", "text", "arguments", "result"] as const;

/** Answers for the one session as its server would have. */
export function snapshotTransport(snapshot: Snapshot): Transport {
  const archive = new Archive(snapshot);
  return async (url) => {
    const [path = "", query] = url.split("?");
    const answer = archive.answer(
      path.split("/").slice(1).map(decodeURIComponent),
      new URLSearchParams(query),
    );
    if (answer === undefined) return Response.json({ message: text.notInFile }, { status: 404 });
    return answer instanceof Blob ? new Response(answer) : Response.json(answer);
  };
}

class Archive {
  private readonly structure: Structure;

  constructor(private readonly snapshot: Snapshot) {
    this.structure = unpack(snapshot.structure, snapshot.pool) as Structure;
  }

  answer(
    [root, name = "", part, step = "", aspect = "step"]: string[],
    query: URLSearchParams,
  ): unknown {
    if (root === "media") return this.media(name);
    if (root !== "sessions" || name !== this.snapshot.session) return undefined;
    if (part === "steps") return this.about(step, aspect);
    if (part !== "excerpts") return this.structure;
    const excerpts = query
      .get("steps")
      ?.split(",")
      .map((id) => this.about(id, "excerpt") as Excerpt | undefined);
    const length = Number(query.get("length") ?? 200);
    return excerpts && { excerpts: excerpts.flatMap((it) => (it ? clipped(it, length) : [])) };
  }

  /** `step` is an id or a number. */
  private about(step: string, aspect: string): unknown {
    const { steps, pool } = this.snapshot;
    const id = Object.hasOwn(steps, step) ? step : this.structure.steps[Number(step) - 1]?.id;
    return id === undefined ? undefined : unpack(steps[id]?.[aspect], pool);
  }

  private media(digest: string): Blob | undefined {
    const base64 = unpack(this.snapshot.media[digest], this.snapshot.pool);
    const bytes = typeof base64 === "string" ? fromBase64(base64) : undefined;
    return bytes && new Blob([bytes]);
  }
}

function clipped(excerpt: Excerpt, length: number): Excerpt {
  const clips = CLIPS.map((name) => {
    const whole = excerpt[name]?.text;
    if (whole === undefined) return [name, null];
    const start = [...whole.slice(0, 2 * length)].slice(0, length).join("");
    return [name, { text: start, is_cut: start.length < whole.length }];
  });
  return { ...excerpt, ...Object.fromEntries(clips) };
}
