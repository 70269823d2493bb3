import { useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Schemas } from "@/api/types";

type AuditPage = Schemas["AuditPage"];
export type AuditEvent = AuditPage["events"][number];

export function useAudit(before: number | undefined) {
  return useQuery({
    queryKey: ["audit", before],
    queryFn: () => request<AuditPage>(api.GET("/api/audit", { params: { query: { before } } })),
  });
}
