import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { hasRows, isActive, stageOf } from "@/shared/lib/runs";

import { api, request } from "./client";
import type { Measurement, Run, WorkloadName } from "./types";

export function useMeasurements<W extends WorkloadName>(run: Run<W>) {
  return useQuery({
    queryKey: ["measurements", run.id, stageOf(run)],
    queryFn: async () =>
      (await request<Measurement[]>(
        api.GET("/api/runs/{run_id}/measurements", { params: { path: { run_id: run.id } } }),
      )) as Measurement<W>[],
    placeholderData: keepPreviousData,
    refetchInterval: isActive(run) && hasRows(run) ? 1500 : false,
  });
}
