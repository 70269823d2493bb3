import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Run } from "@/api/types";
import { isActive } from "@/shared/lib/runs";

import type { Timeline } from "../types";

export function useTimelines(run: Run) {
  return useQuery({
    queryKey: ["timelines", run.id, run.status],
    queryFn: () =>
      request<Timeline[]>(
        api.GET("/api/runs/{run_id}/timelines", { params: { path: { run_id: run.id } } }),
      ),
    placeholderData: keepPreviousData,
    // An agent sends a stretch no more often than this.
    refetchInterval: isActive(run) ? 3000 : false,
  });
}
