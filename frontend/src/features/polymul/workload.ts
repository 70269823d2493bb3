import { lazy } from "react";

import { plural } from "@/shared/lib/format";
import type { Workload } from "@/shared/lib/workloads";

export const POLYMUL: Workload<"polymul"> = {
  title: "Polynomial multiplication",
  description:
    "Time NTRU's polynomial multiplication on one core or several, with or without background load.",
  summary: ({ methods, degrees, loads }) =>
    [
      plural(methods.length, "method"),
      plural(degrees.length, "degree"),
      plural(loads.length, "load"),
    ].join(" · "),
  specParams: (spec) => ({
    method: spec.methods,
    degrees: spec.degrees.join(", "),
    loads: spec.loads.join(", "),
    threads: spec.threads?.join(", ") ?? null,
    load_cores: spec.load_cores?.join(", ") ?? null,
    iterations: spec.iterations,
    repetitions: spec.repetitions,
  }),
  Form: lazy(() => import("./polymul-form")),
  Results: lazy(() => import("./polymul-results")),
  Details: lazy(() => import("./polymul-details")),
};
