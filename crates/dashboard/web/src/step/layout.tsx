import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { RecordedValue } from "../recorded";
import { Icon } from "../ui/Icon";
import styles from "./layout.module.css";

interface SectionProps {
  title?: string;
  hint?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, hint, children }: SectionProps) {
  return (
    <section class={styles.section}>
      {title && (
        <header>
          <h3>{title}</h3>
          <span class="muted">{hint}</span>
        </header>
      )}
      {children}
    </section>
  );
}

export type Fact = [name: string, value: ComponentChildren];

/** Leaves out the facts that have no value. */
export function Facts({ title, facts }: { title?: string; facts: Fact[] }) {
  const known = facts.filter(([, value]) => value || value === 0);
  if (known.length === 0) return null;
  return (
    <Section title={title}>
      <dl class={styles.facts}>
        {known.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

/** Shows nothing where there is no value. */
export function Given(props: { title: string; value: unknown; isProse?: boolean }) {
  return props.value == null ? null : <RecordedValue {...props} />;
}

export function List({ children }: { children: ComponentChildren }) {
  return <div class={styles.list}>{children}</div>;
}

interface LinkRowProps {
  href: string;
  isCurrent?: boolean;
  children: ComponentChildren;
}

/** A row of a `List` that leads somewhere. */
export function LinkRow({ href, isCurrent, children }: LinkRowProps) {
  return (
    <a class={styles.row} href={href} aria-current={isCurrent}>
      {children}
    </a>
  );
}

interface DisclosureProps {
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** A row of a `List`. Its body is laid out only while it is open. */
export function Disclosure({ summary, startsOpen = false, children }: DisclosureProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <div>
      <button
        type="button"
        class={styles.row}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Icon name={isOpen ? "chevronDown" : "chevronRight"} size={12} />
        {summary}
      </button>
      {isOpen && <div class={styles.disclosed}>{children}</div>}
    </div>
  );
}

/** Takes the room that a row has left, and gives way to the body when the row opens. */
export function Preview({ children }: { children: ComponentChildren }) {
  return <span class={`${styles.preview} truncate`}>{children}</span>;
}
