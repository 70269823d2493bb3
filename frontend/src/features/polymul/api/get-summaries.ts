import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Run } from "@/api/types";
import { isActive } from "@/shared/lib/runs";

import type { JobSummary } from "../types";

export function useSummaries(run: Run) {
  return useQuery({
    queryKey: ["polymul-summaries", run.id, run.status],
    queryFn: () =>
      request<JobSummary[]>(
        api.GET("/api/runs/{run_id}/polymul", { params: { path: { run_id: run.id } } }),
      ),
    placeholderData: keepPreviousData,
    // Seldom, since a server on the measured machine is itself a load.
    refetchInterval: isActive(run) && 4000,
  });
}
