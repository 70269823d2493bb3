import type { FixedMethod, RuleTable } from "./types";

export interface Region {
  method: FixedMethod;
  degrees: [from: number, until: number];
  loads: [from: number, until: number];
}

/** The table's rectangles for one number of free cores, cut to the degrees that are drawn. */
export function regions(table: RuleTable, freeCores: number, [low, high]: [number, number]) {
  const bands = table.bands.filter((band) => band.free_cores === freeCores);
  return bands.flatMap(({ from_degree, steps }, index): Region[] => {
    const from = Math.max(low, from_degree);
    const until = Math.min(high, bands[index + 1]?.from_degree ?? high);
    if (from >= until) return [];
    return steps.map(({ from_load, method }, at) => ({
      method,
      degrees: [from, until],
      loads: [from_load, steps[at + 1]?.from_load ?? 100],
    }));
  });
}
