import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { RunPage, Schemas } from "@/api/types";
import { isActive } from "@/shared/lib/runs";

import type { RunQuery } from "../query";

const PAGE_SIZE = 25;

export function useRuns(query: RunQuery) {
  return useQuery({
    queryKey: ["runs", query],
    queryFn: ({ signal }) =>
      request<RunPage>(
        api.GET("/api/runs", { params: { query: { ...query, limit: PAGE_SIZE } }, signal }),
      ),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.runs.some(isActive) ? 1000 : false),
  });
}

export function useRunFilters() {
  return useQuery({
    queryKey: ["runs", "filters"],
    queryFn: () => request<Schemas["RunFilters"]>(api.GET("/api/runs/filters")),
  });
}
