import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Agent, Schemas } from "@/api/types";
import { useChange } from "@/api/use-change";

/** Every agent, the revoked ones too. */
export function useFleet() {
  return useQuery({
    queryKey: ["agents", "with revoked"],
    queryFn: () =>
      request<Agent[]>(api.GET("/api/agents", { params: { query: { with_revoked: true } } })),
    refetchInterval: 2000,
  });
}

export function useChangeAgent(agent_id: number) {
  return useChange(["agents"], (body: Schemas["AgentChange"]) =>
    request<Agent>(api.PATCH("/api/agents/{agent_id}", { params: { path: { agent_id } }, body })),
  );
}

export function useRevokeAgent() {
  return useChange(["agents"], (agent_id: number) =>
    request<Agent>(api.POST("/api/agents/{agent_id}/revoke", { params: { path: { agent_id } } })),
  );
}
