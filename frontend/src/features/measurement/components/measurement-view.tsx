import { Suspense } from "react";

import type { MeasurementDetail } from "@/api/types";
import { ErrorBoundary } from "@/shared/components/error-boundary";
import { FactList } from "@/shared/components/fact-list";
import { Part } from "@/shared/components/measurement-parts";
import { Loading } from "@/shared/components/query-view";
import { hostFacts } from "@/shared/lib/host-facts";
import { useRegistry, useWorkload } from "@/shared/lib/workloads";

export function MeasurementView({ measurement }: { measurement: MeasurementDetail }) {
  const { measurementParts } = useRegistry();
  const { Details } = useWorkload(measurement.row);
  return (
    <ErrorBoundary>
      <Suspense fallback={<Loading />}>
        <Details measurement={measurement}>
          {measurementParts.map((Extra, index) => (
            <Extra key={index} measurement={measurement} />
          ))}
        </Details>
        <Part title="Machine">
          <FactList facts={hostFacts(measurement.host)} />
        </Part>
      </Suspense>
    </ErrorBoundary>
  );
}
