import type { CompareQuery } from "@/api/types";
import { KINDS } from "@/shared/lib/labels";
import { oneOf, parseId } from "@/shared/lib/url-state";

import { measuresOf } from "./measures";

export const FILTERS = ["algorithm", "implementation", "machine"] as const;
export const NO_FILTERS = { algorithm: null, implementation: null, machine: null };

/** The page's parameters are the API's, so an address can be pasted into a script. */
export function readQuery(params: URLSearchParams): CompareQuery & { run?: number } {
  const kind = oneOf(params.get("kind"), KINDS);
  return {
    kind,
    algorithm: params.getAll("algorithm"),
    implementation: params.getAll("implementation"),
    machine: params.getAll("machine"),
    run: parseId(params.get("run")),
    baseline: params.get("baseline") ?? undefined,
    measure: oneOf(params.get("measure"), kind ? measuresOf(kind) : KINDS.flatMap(measuresOf)),
    statistic: params.get("statistic") === "mean" ? "mean" : "median",
  };
}

export function isFiltered(query: CompareQuery): boolean {
  return FILTERS.some((name) => query[name]?.length);
}
