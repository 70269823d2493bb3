export type SortValue = string | number | null;

// Numeric, so that ML-KEM-512 comes before ML-KEM-1024.
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** A missing value comes last in both directions: it is not a small one. */
export function sortedBy<T>(items: T[], valueOf: (item: T) => SortValue, descending: boolean): T[] {
  return items.toSorted((first, second) => {
    const [a, b] = [valueOf(first), valueOf(second)];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order =
      typeof a === "number" && typeof b === "number" ? a - b : COLLATOR.compare(`${a}`, `${b}`);
    return descending ? -order : order;
  });
}
