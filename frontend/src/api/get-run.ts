import { skipToken, useQuery } from "@tanstack/react-query";

import { pollInterval } from "@/shared/lib/runs";

import { api, request } from "./client";
import type { Run } from "./types";

export const runKey = (id: number | undefined) => ["run", id];

export function useRun(id: number | undefined) {
  return useQuery({
    queryKey: runKey(id),
    queryFn:
      id === undefined
        ? skipToken
        : () => request<Run>(api.GET("/api/runs/{run_id}", { params: { path: { run_id: id } } })),
    refetchInterval: ({ state }) => pollInterval(state.data, state.dataUpdateCount),
  });
}
