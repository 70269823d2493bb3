import { PRIMITIVES } from "@/features/primitives/workload";
import { TLS } from "@/features/tls/workload";
import type { Registry } from "@/shared/lib/workloads";

export const REGISTRY: Registry = {
  workloads: { primitives: PRIMITIVES, tls: TLS },
  runSections: [],
  measurementParts: [],
};
