/** What each drawn row stands for, so that an export can fetch its measurements. */
export const ROW_ITEMS = new WeakMap<Element, unknown>();

/** The measurements that an item is, or that its figures come from. */
export function measurementIds(item: unknown): number[] {
  if (typeof item !== "object" || item === null) return [];
  const { id, fingerprint, measurement_id } = item as Record<string, unknown>;
  if (typeof id === "number" && typeof fingerprint === "string") return [id];
  const own = typeof measurement_id === "number" ? [measurement_id] : [];
  return [...new Set([...own, ...Object.values(item).flatMap(measurementIds)])];
}
