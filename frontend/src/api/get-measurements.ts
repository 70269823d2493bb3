import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { isActive } from "@/shared/lib/runs";

import { api, request } from "./client";
import type { Measurement, Run, WorkloadName } from "./types";

export function useMeasurements<W extends WorkloadName>(run: Run<W>) {
  return useQuery({
    // With the statuses in the key, the rows are read once more after each job ends.
    queryKey: ["measurements", run.id, ...run.jobs.map(({ status, attempt }) => [status, attempt])],
    queryFn: async () =>
      (await request<Measurement[]>(
        api.GET("/api/runs/{run_id}/measurements", { params: { path: { run_id: run.id } } }),
      )) as Measurement<W>[],
    placeholderData: keepPreviousData,
    // Slower than the progress bar: the server and this page may share the measuring machine.
    refetchInterval: isActive(run) ? 1000 : false,
  });
}
