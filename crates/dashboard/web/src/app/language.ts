import { computed } from "@preact/signals";
import { stored } from "./stored";

const LANGUAGES = ["en", "zh"] as const;
type Language = (typeof LANGUAGES)[number];

const preferred = globalThis.navigator?.language ?? "en-US";

export const language = stored<Language>(
  "language",
  /^zh\b/.test(preferred) ? "zh" : "en",
  LANGUAGES,
);

/** For `Intl` and `<html lang>`. English follows the browser's region in its dates and clocks. */
export const locale = computed(() => {
  if (language.value === "zh") return "zh-CN";
  return /^en-[A-Z]{2}$/.test(preferred) ? preferred : "en-US";
});

locale.subscribe((name) => globalThis.document?.documentElement.setAttribute("lang", name));

/**
 * A feature's words. Each property reads in the current language, so read it while rendering and
 * not at the top of a module. A phrase with a variable part is a function.
 */
export function defineText<Text extends object>(texts: { en: Text; zh: NoInfer<Text> }): Text {
  return new Proxy(texts.en, { get: (_, key) => texts[language.value][key as keyof Text] });
}

const ENGLISH_PLURALS = new Intl.PluralRules("en");

/** For English texts: "1 session", "1,200 sessions". */
export function plural(count: number, one: string, other = `${one}s`): string {
  return `${count.toLocaleString("en")} ${ENGLISH_PLURALS.select(count) === "one" ? one : other}`;
}
