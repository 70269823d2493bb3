import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";

import type { ResourceEstimate } from "../types";

export function useResources(target: string) {
  return useQuery({
    queryKey: ["quantum-resources", target],
    queryFn: () =>
      request<ResourceEstimate>(
        api.GET("/api/quantum/resources", { params: { query: { target } } }),
      ),
    placeholderData: keepPreviousData,
  });
}
