import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { CatalogEntry } from "@/api/types";

/** The algorithm of that spelling. A refusal suggests the nearest names. */
export function useFoundAlgorithm(name: string) {
  return useQuery({
    queryKey: ["find-algorithm", name],
    queryFn: () =>
      request<CatalogEntry>(api.GET("/api/catalog/find", { params: { query: { name } } })),
    refetchOnWindowFocus: false,
  });
}
