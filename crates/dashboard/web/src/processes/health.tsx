import type { Schema } from "../api/types";
import { Dot } from "../ui/Badge";
import { formatBytes, formatDateTime, formatDuration, joinFacts, UNKNOWN } from "../ui/format";
import { text } from "./text";

type Vitals = Schema<"VitalsView">;
type Session = Schema<"SessionView">;

const PLACES = ["unit", "container", "pod"] as const;
/** As container tools print an id. */
const SHORT_ID = /^([0-9a-f]{12})[0-9a-f]{52}$/;

/** With no exit seen and no fresh sample, it is not known to be gone. */
export function Liveness({ session, vitals }: { session: Session; vitals: Vitals }) {
  const isGone = vitals.processes === 0 || session.exit_code != null;
  return (
    <Dot
      tone={vitals.alive ? "success" : "neutral"}
      title={text.sampled(formatDateTime(vitals.at))}
    >
      {vitals.alive ? text.alive : isGone ? text.gone : text.untraced}
    </Dot>
  );
}

export function cpuOf({ alive, cpu_percent, cpu_ms }: Vitals): string {
  return joinFacts(alive && `${cpu_percent}%`, formatDuration(cpu_ms));
}

/** An agent may end before its first sample. */
export function memoryOf({ alive, memory_bytes, peak_memory_bytes }: Vitals): string {
  if (peak_memory_bytes === 0) return UNKNOWN;
  return joinFacts(alive && formatBytes(memory_bytes), text.peak(formatBytes(peak_memory_bytes)));
}

/** Those of its unit, container and pod that are known. */
export function placesOf(of: Pick<Session, (typeof PLACES)[number]>) {
  return PLACES.flatMap((place) => {
    const value = of[place]?.replace(SHORT_ID, "$1");
    return value ? [{ name: text.places[place], value }] : [];
  });
}

export function whereOf(of: Parameters<typeof placesOf>[0]): string {
  return joinFacts(...placesOf(of).map(({ name, value }) => `${name} ${value}`));
}
