import { computed } from "@preact/signals";
import type { Schema } from "../api/types";
import { now } from "../app/clock";
import { locale } from "../app/language";
import { text } from "./text";

/** What every formatter gives for a value that is not known. */
export const UNKNOWN = "–";

type Maybe<T> = T | null | undefined;
type Time = string | number | Date;

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const USD = { style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" } as const;
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;

/** 1,234,567 */
export const formatCount = numbers({ maximumFractionDigits: 1 });
const percents = numbers({ style: "percent", maximumFractionDigits: 1 });
const shortened = numbers({ notation: "compact", maximumSignificantDigits: 3 });
const cents = numbers(USD);
const fractionsOfCents = numbers({ ...USD, minimumFractionDigits: 4 });
/** For the marks of an axis: $0.05, $0.005 */
export const formatRoundUsd = numbers({ ...USD, maximumFractionDigits: 6 });

/** 98.5%. Only all is 100%, and only nothing is 0%. */
export function formatPercent(share: Maybe<number>): string {
  if (share && share > 0 && share < 0.0005) return `<${percents(0.001)}`;
  return share && share >= 0.9995 && share < 1 ? `>${percents(0.999)}` : percents(share);
}

/** For tokens and other large counts: 1,234, then 12.3K and 1.23M. */
export function formatCompact(count: Maybe<number>): string {
  return count != null && Math.abs(count) < 10_000 ? formatCount(count) : shortened(count);
}

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** 512 B, 1.5 KiB, 50 MiB */
export function formatBytes(bytes: number): string {
  const power = Math.max(
    0,
    BYTE_UNITS.findLastIndex((_, power) => bytes >= 1024 ** power),
  );
  return `${formatCount(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

interface Usage {
  input_tokens?: number | null;
  output_tokens?: number | null;
}

/** Input and output together, or `null` if neither was reported. */
export function totalTokens(usage: Maybe<Usage>): number | null {
  if (usage?.input_tokens == null && usage?.output_tokens == null) return null;
  return (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);
}

export function formatUsd(usd: Maybe<number>): string {
  if (usd == null || usd === 0 || Math.abs(usd) >= 0.1) return cents(usd);
  return usd > 0 && usd < 0.0001 ? `<${fractionsOfCents(0.0001)}` : fractionsOfCents(usd);
}

/** ~12.3K */
export function formatEstimate(count: Maybe<number>): string {
  return count == null ? UNKNOWN : `~${formatCompact(count)}`;
}

/** ~$1.20 */
export function formatEstimatedUsd(usd: Maybe<number>): string {
  return usd == null ? UNKNOWN : `~${formatUsd(usd)}`.replace("~<", "<");
}

export interface Costed {
  cost_usd?: number | null;
  unpriced_calls?: number;
  cost_basis?: Schema<"CostBasis"> | null;
}

/** As on the command line: `≈` for API-equivalent, and `+` where some calls have no price. */
export function formatCost(costed: Costed): string {
  const { cost_usd, unpriced_calls } = costed;
  if (cost_usd == null) return unpriced_calls ? text.unpriced : UNKNOWN;
  return `${isApiEquivalent(costed) ? "≈" : ""}${formatUsd(cost_usd)}${unpriced_calls ? "+" : ""}`;
}

/** Spells out the marks of `formatCost`, for a tooltip. */
export function explainCost(costed: Costed): string | undefined {
  const notes = [
    isApiEquivalent(costed) && text.apiEquivalent,
    costed.unpriced_calls && text.partlyPriced,
  ];
  return notes.filter(Boolean).join(" ") || undefined;
}

function isApiEquivalent({ cost_basis }: Costed): boolean {
  return cost_basis === "api_equivalent" || cost_basis === "mixed";
}

/** 850 ms, 12.3 s, 4 min 5 s, 2 h 10 min, 3 d 4 h */
export function formatDuration(ms: Maybe<number>): string {
  if (ms == null) return UNKNOWN;
  const { units } = text;
  // Cut and not rounded, to agree with the answers that have whole milliseconds.
  if (ms < SECOND) return `${formatCount(ms < 1 ? ms : Math.trunc(ms))} ${units.ms}`;
  if (ms < MINUTE - 50) return `${formatCount(ms / SECOND)} ${units.s}`;
  if (ms < HOUR - SECOND / 2) return twoUnits(ms / SECOND, 60, units.min, units.s);
  if (ms < DAY - MINUTE / 2) return twoUnits(ms / MINUTE, 60, units.h, units.min);
  return twoUnits(ms / HOUR, 24, units.d, units.h);
}

function twoUnits(amount: number, perLarge: number, large: string, small: string): string {
  const whole = Math.round(amount);
  const rest = whole % perLarge;
  return `${formatCount((whole - rest) / perLarge)} ${large}${rest ? ` ${rest} ${small}` : ""}`;
}

/** Mar 2, 2026 */
export const formatDate = times({ dateStyle: "medium" });
/** Mar 2 */
export const formatDay = times({ month: "short", day: "numeric" });
/** Mar 2026 */
export const formatMonth = times({ year: "numeric", month: "short" });
/** 14:05 */
export const formatClock = times(CLOCK);
/** 14:05:09 */
export const formatTime = times({ ...CLOCK, second: "2-digit" });
/** Mar 2, 2026, 14:05:09 */
export const formatDateTime = times({ dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

const relative = perLocale((name) => new Intl.RelativeTimeFormat(name, { style: "narrow" }));

/** "5m ago" or "in 2h" within a week of now, and else the date. */
export function formatRelative(time: Maybe<Time>): string {
  if (time == null) return UNKNOWN;
  const [then, present] = [new Date(time), now()];
  const ms = +then - +present;
  const distance = Math.abs(ms);
  if (distance < MINUTE) return text.justNow;
  if (distance < HOUR) return relative().format(Math.trunc(ms / MINUTE), "minute");
  if (distance < DAY) return relative().format(Math.trunc(ms / HOUR), "hour");
  if (distance < 7 * DAY) return relative().format(Math.trunc(ms / DAY), "day");
  return then.getFullYear() === present.getFullYear() ? formatDay(then) : formatDate(then);
}

export function sessionTitle({ id, title }: { id: string; title?: string | null }): string {
  return title || joinFacts(text.untitled, id);
}

export function sessionDuration(session: { started_at: string; last_seen_at: string }): number {
  return Date.parse(session.last_seen_at) - Date.parse(session.started_at);
}

/** Those that are known, with dots between. */
export function joinFacts(...facts: (Maybe<string> | false)[]): string {
  return facts.filter(Boolean).join(" · ");
}

function numbers(options: Intl.NumberFormatOptions) {
  const format = perLocale((name) => new Intl.NumberFormat(name, options));
  return (value: Maybe<number>) => (value == null ? UNKNOWN : format().format(value));
}

function times(options: Intl.DateTimeFormatOptions) {
  const format = perLocale((name) => new Intl.DateTimeFormat(name, options));
  return (time: Maybe<Time>) => (time == null ? UNKNOWN : format().format(new Date(time)));
}

/** An `Intl` formatter takes far longer to make than to use. */
function perLocale<T>(make: (locale: string) => T): () => T {
  const made = computed(() => make(locale.value));
  return () => made.value;
}
