import { computed, signal } from "@preact/signals";
import { stored } from "./stored";

export const THEMES = ["system", "light", "dark"] as const;
type Theme = (typeof THEMES)[number];

export const theme = stored<Theme>("theme", "system", THEMES);

const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const isSystemDark = signal(darkSystem.matches);
darkSystem.addEventListener("change", ({ matches }) => {
  isSystemDark.value = matches;
});

/** What is on screen. A canvas has to be drawn again when it changes. */
export const scheme = computed(() => {
  if (theme.value !== "system") return theme.value;
  return isSystemDark.value ? "dark" : "light";
});

scheme.subscribe((value) => {
  document.documentElement.style.colorScheme = value;
});

/** The present value of a colour token such as `--accent`, for a canvas. */
export function resolveColor(token: string): string {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
