import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Run } from "@/api/types";
import { isActive } from "@/shared/lib/runs";

import type { JobAnalysis, Measure, Statistic } from "../types";

export interface AnalysisQuery {
  measure?: Measure;
  statistic?: Statistic;
  baseline?: string;
}

export function useAnalyses(run: Run, query: AnalysisQuery) {
  return useQuery({
    // With the statuses in the key, it is read once more after each job ends.
    queryKey: ["tls-analysis", run.id, query, run.jobs.map((job) => [job.status, job.attempt])],
    queryFn: () =>
      request<JobAnalysis[]>(
        api.GET("/api/tls/runs/{run_id}/analysis", {
          params: { path: { run_id: run.id }, query },
        }),
      ),
    placeholderData: keepPreviousData,
    // Seldom, since the server and this page may share the measuring machine.
    refetchInterval: isActive(run) ? 2000 : false,
  });
}
