import { lazy } from "react";

import { plural } from "@/shared/lib/format";
import type { Workload } from "@/shared/lib/workloads";

export const SHOR: Workload<"shor"> = {
  title: "Shor's algorithm",
  description: "Factor a small number on a noiseless simulator of a quantum computer.",
  summary: ({ shots }) => plural(shots, "shot"),
  specParams: ({ n, a, shots, counting_qubits, form }) => ({ n, a, shots, counting_qubits, form }),
  Form: lazy(() => import("./shor-form")),
  Results: lazy(() => import("./shor-results")),
  Details: lazy(() => import("./shor-details")),
};
