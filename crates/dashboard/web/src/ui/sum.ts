/** `null` if none is known. */
export function sum(amounts: (number | null | undefined)[]): number | null {
  const known = amounts.filter((amount) => amount != null);
  return known.length > 0 ? known.reduce((total, amount) => total + amount) : null;
}
