import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Run } from "@/api/types";
import { hasRows, isActive, stageOf } from "@/shared/lib/runs";

import type { JobAnalysis, Measure, Statistic } from "../types";

export interface AnalysisQuery {
  measure?: Measure;
  statistic?: Statistic;
  baseline?: string;
}

export function useAnalyses(run: Run, query: AnalysisQuery) {
  return useQuery({
    queryKey: ["tls-analysis", run.id, query, stageOf(run)],
    queryFn: () =>
      request<JobAnalysis[]>(
        api.GET("/api/tls/runs/{run_id}/analysis", {
          params: { path: { run_id: run.id }, query },
        }),
      ),
    placeholderData: keepPreviousData,
    // Seldom, since the server and this page may share the measuring machine.
    refetchInterval: isActive(run) && hasRows(run) ? 2000 : false,
  });
}
