import { Box, Text } from "@mantine/core";

import { useMeasurements } from "@/api/get-measurements";
import type { Measurement, Run } from "@/api/types";
import { ImportedTable } from "@/shared/components/imported-table";
import { Notes } from "@/shared/components/notes";
import { QueryView } from "@/shared/components/query-view";
import { ReasonList } from "@/shared/components/reason-list";
import { Section } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import { reasonOf } from "@/shared/lib/reasons";
import { isActive } from "@/shared/lib/runs";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import { RowsTable } from "./rows-table";

export function Rows({ run }: { run: Run<"primitives"> }) {
  const query = useMeasurements<"primitives">(run);
  const severalJobs = run.jobs.length > 1;
  const [, open] = useOpenMeasurement();
  const foreign = run.jobs.some(({ imported }) => imported && imported.format !== "pqlab");
  const description = foreign
    ? "Times are for one operation, as the file gives them. The file has no medians, percentiles or intervals."
    : isActive(run)
      ? "Rows are provisional until their job ends: their intervals narrow as repetitions arrive."
      : "Times are for one operation. Choose an algorithm to see its distribution and conditions.";
  return (
    <Section title="Measurements" description={description}>
      <QueryView query={query} what="the rows">
        {(all) => {
          const tried = all.filter(({ row }) => row.status !== "unsupported");
          return (
            <>
              <Notes of={tried.map(({ row }) => row).filter((row) => !row.peak_memory_bytes)} />
              {tried.some(({ row }) => row.source) ? (
                <ImportedTable items={tried} onOpen={open} />
              ) : tried.length > 0 ? (
                <RowsTable measurements={tried} withMachine={severalJobs} />
              ) : (
                <Text size="sm" c="dimmed" ta="center" py="lg">
                  {isActive(run)
                    ? "The first rows arrive after one repetition."
                    : "This run measured nothing."}
                </Text>
              )}
              <Unsupported
                measurements={all.filter(({ row }) => row.status === "unsupported")}
                withMachine={severalJobs}
                open={tried.length === 0 && !isActive(run)}
              />
            </>
          );
        }}
      </QueryView>
    </Section>
  );
}

function Unsupported({
  measurements,
  withMachine,
  open,
}: {
  measurements: Measurement<"primitives">[];
  withMachine: boolean;
  open: boolean;
}) {
  if (measurements.length === 0) return null;
  const absences = measurements.map(({ row, machine }) => ({
    algorithm: row.algorithm,
    where: withMachine ? `${row.implementation} (${machine})` : row.implementation,
    reason: reasonOf(row),
  }));
  return (
    <Box component="details" mt="md" open={open}>
      <Text component="summary" size="sm" c="dimmed" mb="xs">
        {plural(measurements.length, "unsupported row")}
      </Text>
      <ReasonList absences={absences} />
    </Box>
  );
}
