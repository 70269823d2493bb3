import { useQuery } from "@tanstack/react-query";

import { api, request } from "./client";
import type { Contender } from "./types";

/** Everything that has a time, in the archive or in one run. */
export function useContenders(run: number | undefined, live = false) {
  return useQuery({
    queryKey: ["contenders", run, live],
    queryFn: () =>
      request<Contender[]>(api.GET("/api/compare/contenders", { params: { query: { run } } })),
    refetchInterval: live ? 2000 : false,
  });
}
