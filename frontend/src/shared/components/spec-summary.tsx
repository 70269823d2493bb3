import type { Run } from "@/api/types";
import { useWorkload } from "@/shared/lib/workloads";

export function SpecSummary({ run: { spec, jobs } }: { run: Run }) {
  const workload = useWorkload(spec);
  // Another tool sampled in its own way, of which the spec says nothing.
  const file = jobs[0]?.imported;
  return file && file.format !== "pqlab" ? file.description : workload.summary(spec);
}
