import type { ComponentChildren, ComponentProps } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { classes } from "./classes";
import styles from "./controls.module.css";
import { Icon } from "./Icon";

const TYPING_PAUSE_MS = 250;

interface Option<T extends string> {
  value: T;
  label: string;
}

export function optionsOf<T extends string>(labels: Record<T, string>): Option<T>[] {
  return (Object.keys(labels) as T[]).map((value) => ({ value, label: labels[value] }));
}

interface SelectProps<T extends string> {
  label: string;
  value: T | undefined;
  options: readonly Option<T>[];
  /** Makes it a filter: this names the choice of nothing, whose value is empty. */
  none?: string;
  onChange: (value: T) => void;
}

export function Select<T extends string>({
  label,
  value,
  options,
  none,
  onChange,
}: SelectProps<T>) {
  // An address can hold a value that is not on offer, and it still applies.
  const isUnlisted = value && !options.some((option) => option.value === value);
  return (
    <span class={classes(styles.select, none && value && styles.active)}>
      <select
        aria-label={label}
        value={value ?? ""}
        onChange={(event) => onChange(event.currentTarget.value as T)}
      >
        {none && <option value="">{none}</option>}
        {isUnlisted && <option value={value}>{value}</option>}
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <Icon name="chevronDown" size={12} />
    </span>
  );
}

export function Input(props: ComponentProps<"input">) {
  return <input class={styles.input} {...props} />;
}

interface CheckboxProps {
  /** Its name, where the children do not say it. */
  label?: string;
  isChecked: boolean;
  isDisabled?: boolean;
  onChange: (isChecked: boolean) => void;
  children: ComponentChildren;
}

export function Checkbox({ label, isChecked, isDisabled, onChange, children }: CheckboxProps) {
  return (
    <label class={styles.checkbox}>
      <input
        type="checkbox"
        aria-label={label}
        checked={isChecked}
        disabled={isDisabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>{children}</span>
    </label>
  );
}

interface SearchProps {
  label: string;
  value: string;
  /** Called once the typing pauses, or on Enter. */
  onChange: (value: string) => void;
}

export function SearchField({ label, value, onChange }: SearchProps) {
  const [draft, setDraft] = useState<string | null>(null);
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);

  const submit = (typed: string) => {
    clearTimeout(timer.current);
    onChange(typed);
    setDraft(null);
  };
  const type = (typed: string, isComposing: boolean) => {
    clearTimeout(timer.current);
    setDraft(typed);
    if (!isComposing) timer.current = window.setTimeout(submit, TYPING_PAUSE_MS, typed);
  };
  return (
    <span class={styles.search}>
      <Icon name="search" size={14} />
      <input
        class={styles.input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={draft ?? value}
        onInput={(event) => type(event.currentTarget.value, event.isComposing)}
        onCompositionEnd={(event) => type(event.currentTarget.value, false)}
        onKeyDown={(event) => {
          if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
          // On Escape the browser would empty the field, and leave its search in force.
          event.preventDefault();
          event.currentTarget.blur();
          submit(event.currentTarget.value);
        }}
      />
    </span>
  );
}
