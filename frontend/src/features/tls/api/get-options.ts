import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";

import type { Options } from "../types";

export function useTlsOptions() {
  return useQuery({
    queryKey: ["tls-options"],
    queryFn: () => request<Options>(api.GET("/api/tls/options")),
    staleTime: Infinity,
  });
}
