import { useQuery } from "@tanstack/react-query";

import { api, request } from "./client";
import type { Agent } from "./types";

export function useAgents() {
  return useQuery({
    queryKey: ["agents"],
    queryFn: () => request<Agent[]>(api.GET("/api/agents")),
    refetchInterval: 3000,
  });
}
