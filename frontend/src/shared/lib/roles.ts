import type { Role } from "@/api/identity";

import { capitalised } from "./format";

export const ROLE_POWERS: Record<Role, string> = {
  viewer: "reads every result",
  member: "reads results, and starts and cancels runs",
  admin: "runs benchmarks, and manages people and agents",
};

export function roleChoices(roles: Role[]) {
  return roles.map((role) => ({ value: role, label: capitalised(role) }));
}
