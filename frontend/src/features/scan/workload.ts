import { lazy } from "react";

import { plural } from "@/shared/lib/format";
import type { Workload } from "@/shared/lib/workloads";

export const SCAN: Workload<"scan"> = {
  title: "Scan",
  description: "Find which key exchanges and certificates your TLS and SSH servers have today.",
  summary: ({ endpoints }) => plural(endpoints.length, "endpoint"),
  specParams: () => ({}),
  Form: lazy(() => import("./scan-form")),
  untimed: true,
  Results: lazy(() => import("./scan-results")),
  Details: lazy(() => import("./scan-details")),
};
