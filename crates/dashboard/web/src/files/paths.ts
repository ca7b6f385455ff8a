interface Crumb {
  name: string;
  path: string;
}

/** The folders down to a path, and itself. A path that is not plain text comes in quotes. */
export function crumbsOf(path: string): Crumb[] {
  const quote = /^".*"$/s.test(path) ? '"' : "";
  const names = (quote ? path.slice(1, -1) : path).split("/");
  return names.map((name, index) => ({
    name,
    path: `${quote}${names.slice(0, index + 1).join("/")}${quote}`,
  }));
}
