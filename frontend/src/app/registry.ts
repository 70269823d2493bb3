import { POLYMUL } from "@/features/polymul/workload";
import { PRIMITIVES } from "@/features/primitives/workload";
import { SHOR } from "@/features/shor/workload";
import { TLS } from "@/features/tls/workload";
import type { Registry } from "@/shared/lib/workloads";

export const REGISTRY: Registry = {
  workloads: { primitives: PRIMITIVES, tls: TLS, polymul: POLYMUL, shor: SHOR },
  runSections: [],
  measurementParts: [],
};
