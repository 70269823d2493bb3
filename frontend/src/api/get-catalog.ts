import { useQuery } from "@tanstack/react-query";

import { api, request } from "./client";
import type { Catalog } from "./types";

export function useCatalog() {
  return useQuery({
    queryKey: ["catalog"],
    queryFn: () => request<Catalog>(api.GET("/api/catalog")),
    staleTime: Infinity,
  });
}
