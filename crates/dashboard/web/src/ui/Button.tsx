import type { ButtonHTMLAttributes } from "preact";
import { classes } from "./classes";
import styles from "./controls.module.css";
import { Icon, type IconName } from "./Icon";

interface Props extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "icon"> {
  variant?: "plain" | "primary" | "danger" | "quiet";
  icon?: IconName;
  /** The name and tooltip of a button that shows only an icon. */
  label?: string;
}

export function Button({ variant = "plain", icon, label, children, ...rest }: Props) {
  const look = classes(styles.button, styles[variant], children == null && styles.square);
  return (
    <button type="button" class={look} aria-label={label} title={label} {...rest}>
      {icon && <Icon name={icon} size={14} />}
      {children}
    </button>
  );
}
