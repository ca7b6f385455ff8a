type Tag = [name: string, value: string];

export function formatTag([name, value]: Tag): string {
  return value ? `${name}=${value}` : name;
}

/** Reads `name=value` or `name`. */
export function parseTag(typed: string): Tag {
  const [name = "", ...value] = typed.split("=");
  return [name.trim(), value.join("=").trim()];
}
