import type { Spec } from "@/api/types";
import { useWorkload } from "@/shared/lib/workloads";

export function SpecSummary({ spec }: { spec: Spec }) {
  return useWorkload(spec).summary(spec);
}
