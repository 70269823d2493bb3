import { Alert, Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { lazy, Suspense, type ReactNode } from "react";
import { Link } from "react-router";

import type { MeasurementDetail } from "@/api/types";
import { ErrorBoundary } from "@/shared/components/error-boundary";
import { FactList } from "@/shared/components/fact-list";
import { ProvisionalBadge } from "@/shared/components/marks";
import { Caution, Notes } from "@/shared/components/notes";
import { Loading } from "@/shared/components/query-view";
import { hostFacts } from "@/shared/lib/host-facts";
import { OPERATION_LABELS } from "@/shared/lib/labels";

import { algorithmFacts, buildFacts, methodFacts, missingFacts } from "../facts";
import { KeyFigures } from "./key-figures";

const HistogramChart = lazy(() => import("./histogram-chart"));
const RepetitionsChart = lazy(() => import("./repetitions-chart"));

export function MeasurementView({ measurement }: { measurement: MeasurementDetail }) {
  const { row, histogram, machine, run_id } = measurement;
  const missing = missingFacts(row);
  return (
    <>
      <div>
        <Group gap="xs">
          <Title order={3} fz={20}>
            {row.algorithm}: {OPERATION_LABELS[row.operation].toLowerCase()}
          </Title>
          {measurement.provisional && <ProvisionalBadge />}
        </Group>
        <Text size="sm" c="dimmed">
          {row.implementation}
          {row.code_path && ` (${row.code_path})`} on {machine}, from{" "}
          <Anchor component={Link} to={`/runs/${run_id}`} inherit>
            run {run_id}
          </Anchor>
        </Text>
        <Notes of={[row]} />
      </div>
      {row.status === "ok" ? (
        <KeyFigures row={row} />
      ) : (
        <Alert
          color={row.status === "failed" ? "red" : "gray"}
          title={row.status === "failed" ? "Failed" : "Unsupported"}
        >
          {row.error}
        </Alert>
      )}
      <ErrorBoundary>
        <Suspense fallback={<Loading />}>
          {histogram && (
            <Part
              title="Distribution"
              description="Every sample, in log-spaced bins. Even a bin of one sample is drawn tall enough to see."
            >
              <HistogramChart histogram={histogram} row={row} />
            </Part>
          )}
          {row.repetitions.length > 0 && (
            <Part
              title="Median of each repetition"
              description="Each is a fresh process. The dashed line is the overall median."
            >
              <RepetitionsChart row={row} />
            </Part>
          )}
        </Suspense>
      </ErrorBoundary>
      {row.warnings.length > 0 && (
        <Part title="Warnings">
          <Stack gap="xs">
            {row.warnings.map(({ code, evidence, remedy }) => (
              <Caution key={code}>
                <strong>{evidence}</strong> {remedy}
              </Caution>
            ))}
          </Stack>
        </Part>
      )}
      <Part title="Sizes and standing">
        <FactList facts={algorithmFacts(row)} />
      </Part>
      {missing.length > 0 && (
        <Part title="What has no value, and why">
          <FactList facts={missing} />
        </Part>
      )}
      <Part title="Method">
        <FactList facts={methodFacts(measurement)} />
      </Part>
      <Part title="Build">
        <FactList facts={buildFacts(row)} />
      </Part>
      <Part title="Machine">
        <FactList facts={hostFacts(measurement.host)} />
      </Part>
    </>
  );
}

function Part({
  title,
  description,
  children,
}: {
  title: string;
  description?: string;
  children: ReactNode;
}) {
  return (
    <section>
      <Title order={4} fz={15} mb={description ? 0 : 6}>
        {title}
      </Title>
      {description && (
        <Text size="xs" c="dimmed" mb="xs">
          {description}
        </Text>
      )}
      {children}
    </section>
  );
}
