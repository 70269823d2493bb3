import { lazy } from "react";

import type { ComparisonProps } from "@/shared/lib/workloads";

import { ChartSlot } from "./components/chart-slot";

const CompareSection = lazy(() => import("./compare-telemetry"));

export const RunTelemetry = lazy(() => import("./run-telemetry"));
export const MeasurementTelemetry = lazy(() => import("./measurement-telemetry"));

export function CompareTelemetry(props: ComparisonProps) {
  return (
    <ChartSlot>
      <CompareSection {...props} />
    </ChartSlot>
  );
}
