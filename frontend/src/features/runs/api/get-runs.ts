import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { RunPage } from "@/api/types";
import { isActive } from "@/shared/lib/runs";

const PAGE_SIZE = 25;

export function useRuns(before: number | undefined) {
  return useQuery({
    queryKey: ["runs", before],
    queryFn: () =>
      request<RunPage>(api.GET("/api/runs", { params: { query: { limit: PAGE_SIZE, before } } })),
    refetchInterval: ({ state }) => (state.data?.runs.some(isActive) ? 1000 : false),
  });
}
