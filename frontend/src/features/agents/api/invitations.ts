import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Agent, Schemas } from "@/api/types";
import { useChange } from "@/api/use-change";

export type Invitation = Schemas["InvitationView"];
export type IssuedInvitation = Schemas["IssuedInvitation"];
export type Progress = "waiting" | "enrolled" | "running" | "lapsed";

const getInvitations = () => request<Invitation[]>(api.GET("/api/invitations"));

export function useInvitations() {
  return useQuery({ queryKey: ["invitations"], queryFn: getInvitations, refetchInterval: 2000 });
}

export function useProgress({ id, name, expires_at }: Invitation) {
  return useQuery({
    queryKey: ["invitations", id, name, expires_at],
    queryFn: async (): Promise<Progress> => {
      // In this order, so that an enrolment between the two requests never reads as a lapse.
      const open = await getInvitations();
      if (open.some((each) => each.id === id && each.name === name)) return "waiting";
      const agents = await request<Agent[]>(api.GET("/api/agents"));
      const agent = agents.find((each) => each.name === name);
      if (!agent) return "lapsed";
      return agent.state === "offline" ? "enrolled" : "running";
    },
    refetchInterval: 1000,
  });
}

export function useInvite() {
  return useChange(["invitations"], (body: Schemas["NewInvitation"]) =>
    request<IssuedInvitation>(api.POST("/api/invitations", { body })),
  );
}

export function useWithdraw() {
  return useChange(["invitations"], (invitation_id: number) =>
    request<undefined>(
      api.DELETE("/api/invitations/{invitation_id}", { params: { path: { invitation_id } } }),
    ),
  );
}
