import { standing } from "../api/standing";
import { signOut } from "../api/token";
import { Select } from "../ui/fields";
import { formatCompact } from "../ui/format";
import { Icon, type IconName } from "../ui/Icon";
import { pageHref, sessionsHref } from "../ui/links";
import { isHelpOpen } from "./Help";
import { useKeys } from "./keys";
import { Logo } from "./Logo";
import { language } from "./language";
import styles from "./Navigation.module.css";
import { PAGES } from "./pages";
import { hrefOf, navigate, route } from "./router";
import { facets } from "./scope";
import { text } from "./text";
import { THEMES, theme } from "./theme";

const THEME_ICONS = { system: "screen", light: "sun", dark: "moon" } as const;

export function Navigation() {
  const entries = PAGES.flatMap(({ path, nav }) => {
    return nav ? [{ path, label: text.pages[nav[0]], icon: nav[1], key: nav[2] }] : [];
  });
  useKeys(
    text.goTo,
    entries.map(({ path, label, key }) => ({
      keys: [`g ${key}`],
      label,
      run: () => navigate(pageHref(path)),
    })),
  );
  useKeys(text.general, [{ keys: ["/"], label: text.search, run: search }]);
  return (
    <nav class={styles.navigation} aria-label={text.navigation}>
      <div class={styles.brand} title={facets.value && `Wakeline ${facets.value.version}`}>
        <Logo />
        <span class={styles.label}>Wakeline</span>
      </div>
      <ProjectChoice />
      {entries.map(({ path, label, icon }) => (
        <PageLink key={path} path={path} label={label} icon={icon} />
      ))}
      <Preferences />
    </nav>
  );
}

/** One who has only the default project is not shown that there are such things. */
function ProjectChoice() {
  if (!standing.value) return null;
  const { project, projects } = standing.value;
  if (project === "default" && projects.length === 1) return null;
  return (
    <div class={styles.project}>
      <Select
        label={text.project}
        value={project}
        options={projects.map((value) => ({ value, label: value }))}
        // A new page, so that no answer of the old project stays.
        onChange={(project) => location.assign(hrefOf("/", { project }))}
      />
    </div>
  );
}

/** Goes to the page's own search field, or else to that of the sessions. */
function search() {
  const field = () => document.querySelector<HTMLElement>("input[type=search]");
  if (!field()) navigate(sessionsHref());
  setTimeout(() => field()?.focus());
}

function PageLink({ path, label, icon }: { path: string; label: string; icon: IconName }) {
  const isCurrent = route.value.path.split("/")[1] === path.slice(1);
  const open = (path === "/interruptions" && facets.value?.open_interruptions) || 0;
  return (
    <a class={styles.item} href={pageHref(path)} title={label} aria-current={isCurrent && "page"}>
      <Icon name={icon} />
      <span class={styles.label}>{label}</span>
      {open > 0 && (
        <span class={styles.count}>
          {formatCompact(open)}
          <span class="visually-hidden"> {text.open}</span>
        </span>
      )}
    </a>
  );
}

export function Preferences() {
  const nextTheme = () => {
    theme.value = THEMES[THEMES.indexOf(theme.value) + 1] ?? THEMES[0];
  };
  const otherLanguage = () => {
    language.value = language.value === "en" ? "zh" : "en";
  };
  const showHelp = () => {
    isHelpOpen.value = true;
  };
  return (
    <div class={styles.preferences}>
      <Action icon="keyboard" label={text.shortcutsShort} run={showHelp} />
      <Action icon={THEME_ICONS[theme.value]} label={text.themes[theme.value]} run={nextTheme} />
      <Action icon="globe" label={text.otherLanguage} run={otherLanguage} />
      {standing.value?.token && (
        <Action icon="lock" label={text.signOut(standing.value.token)} run={signOut} />
      )}
    </div>
  );
}

function Action({ icon, label, run }: { icon: IconName; label: string; run: () => void }) {
  return (
    <button type="button" class={styles.item} title={label} onClick={run}>
      <Icon name={icon} />
      <span class={styles.label}>{label}</span>
    </button>
  );
}
