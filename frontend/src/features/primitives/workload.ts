import { lazy } from "react";

import type { PrimitivesSpec } from "@/api/types";
import { exact, plural } from "@/shared/lib/format";
import { specParams } from "@/shared/lib/runs";
import type { Workload } from "@/shared/lib/workloads";

export const PRIMITIVES: Workload<"primitives"> = {
  title: "Algorithms",
  description: "Start from a preset, or pick the algorithms yourself.",
  summary: (spec) => `${plural(spec.algorithms.length, "algorithm")} · ${samplingLabel(spec)}`,
  specParams,
  Form: lazy(() => import("./form/primitives-form")),
  Results: lazy(() => import("./results/primitives-results")),
  Details: lazy(() => import("./details/primitives-details")),
};

function samplingLabel({ iterations, max_seconds }: PrimitivesSpec): string {
  if (iterations) return `${plural(iterations, "iteration")} per row`;
  return max_seconds ? `adaptive sampling, capped at ${exact(max_seconds)} s` : "adaptive sampling";
}
