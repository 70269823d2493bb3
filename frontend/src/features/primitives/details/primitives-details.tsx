import { lazy, Suspense } from "react";

import { ErrorBoundary } from "@/shared/components/error-boundary";
import { FactList } from "@/shared/components/fact-list";
import {
  MeasurementHeading,
  NotMeasured,
  Part,
  Warnings,
} from "@/shared/components/measurement-parts";
import { Notes } from "@/shared/components/notes";
import { Loading } from "@/shared/components/query-view";
import { familyColour } from "@/shared/lib/colours";
import { OPERATION_LABELS } from "@/shared/lib/labels";
import type { DetailsProps } from "@/shared/lib/workloads";

import { algorithmFacts, buildFacts, methodFacts, missingFacts } from "./facts";
import { KeyFigures } from "./key-figures";

const HistogramChart = lazy(() => import("@/shared/components/histogram-chart"));
const RepetitionsChart = lazy(() => import("./repetitions-chart"));

export default function PrimitivesDetails({ measurement, children }: DetailsProps<"primitives">) {
  const { row, histogram } = measurement;
  const missing = missingFacts(row);
  return (
    <>
      <div>
        <MeasurementHeading
          title={`${row.algorithm}: ${OPERATION_LABELS[row.operation].toLowerCase()}`}
          detail={row.code_path ? `${row.implementation} (${row.code_path})` : row.implementation}
          measurement={measurement}
        />
        <Notes of={[row]} />
      </div>
      {row.status === "ok" ? <KeyFigures row={row} /> : <NotMeasured row={row} />}
      <ErrorBoundary>
        <Suspense fallback={<Loading />}>
          {histogram && (
            <Part
              title="Distribution"
              description="The histogram has every sample, in log-spaced bins. A bin with a single sample is drawn tall enough to see."
            >
              <HistogramChart
                histogram={histogram}
                row={row}
                colour={familyColour(row.family)}
                of="one operation"
              />
            </Part>
          )}
          {row.repetitions.length > 0 && (
            <Part
              title="Median of each repetition"
              description="Each repetition is a fresh process. The dashed line is the geometric mean of their medians, which pqlab reports as the median."
            >
              <RepetitionsChart row={row} />
            </Part>
          )}
        </Suspense>
      </ErrorBoundary>
      <Warnings warnings={row.warnings} />
      {children}
      <Part title="Sizes and security">
        <FactList facts={algorithmFacts(row)} />
      </Part>
      {missing.length > 0 && (
        <Part title="Missing values">
          <FactList facts={missing} />
        </Part>
      )}
      <Part title="Method">
        <FactList facts={methodFacts(measurement)} />
      </Part>
      <Part title="Build">
        <FactList facts={buildFacts(row)} />
      </Part>
    </>
  );
}
