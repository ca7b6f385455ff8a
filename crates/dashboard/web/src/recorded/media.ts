/** Where a piece of media is, and whether it is safe to draw. */

type Whereabouts =
  | { kind: "stored"; digest: string }
  | { kind: "inline"; bytes: Uint8Array<ArrayBuffer> }
  | { kind: "elsewhere" };

/** SVG is absent on purpose: opened in a tab of its own, it would run scripts in our origin. */
const RASTERS: [type: string, signature: RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["image/avif", /^.{4}ftypavi[fs]/s],
  ["image/bmp", /^BM/],
];

export function whereabouts(source: string): Whereabouts {
  const digest = /wakeline-media:([0-9a-f]+)$/.exec(source)?.[1];
  if (digest) return { kind: "stored", digest };
  const header = /^data:[^,]{0,100};base64,/.exec(source)?.[0];
  const bytes = header && fromBase64(source.slice(header.length));
  return bytes ? { kind: "inline", bytes } : { kind: "elsewhere" };
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> | undefined {
  try {
    const binary = atob(text);
    return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  } catch {
    return undefined;
  }
}

/** By the bytes themselves, as the declared type is recorded text too. */
export function rasterType(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 16));
  return RASTERS.find(([, signature]) => signature.test(start))?.[0];
}
