import { lazy } from "react";

import type { PrimitivesSpec } from "@/api/types";
import { exact, plural } from "@/shared/lib/format";
import { thenPreload } from "@/shared/lib/preload";
import { specParams } from "@/shared/lib/runs";
import type { Workload } from "@/shared/lib/workloads";

const loadResults = () => import("./results/primitives-results");

export const PRIMITIVES: Workload<"primitives"> = {
  title: "Algorithms",
  description: "Start from a preset, or pick the algorithms yourself.",
  summary: (spec) => `${plural(spec.algorithms.length, "algorithm")} · ${samplingLabel(spec)}`,
  specParams,
  Form: lazy(thenPreload(() => import("./form/primitives-form"), loadResults)),
  Results: lazy(loadResults),
  Details: lazy(() => import("./details/primitives-details")),
};

function samplingLabel({ iterations, max_seconds }: PrimitivesSpec): string {
  if (iterations) return `${plural(iterations, "iteration")} per row`;
  return max_seconds ? `adaptive sampling, capped at ${exact(max_seconds)} s` : "adaptive sampling";
}
