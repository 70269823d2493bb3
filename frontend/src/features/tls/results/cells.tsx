import { SegmentedControl, Text } from "@mantine/core";

import { useMeasurements } from "@/api/get-measurements";
import { QueryView } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { oneOf, useUrlState } from "@/shared/lib/url-state";

import type { HandshakeMeasurement, JobAnalysis, Protocol } from "../types";
import { MEASURE_LABELS, shortfallOf } from "../wording";
import { CellsTable } from "./cells-table";
import { Controls } from "./controls";
import type { View } from "./view";

// With more cells than this, the table opens on the chosen scenario.
const MOST_CELLS_AT_FIRST = 60;
const FILTERS = { all: "All", scenario: "One scenario", incomplete: "Incomplete" };
type Filter = keyof typeof FILTERS;

export function Cells({ view, jobs }: { view: View; jobs: JobAnalysis[] }) {
  const { run, job, analysis, scenario } = view;
  const [params, update] = useUrlState();
  const query = useMeasurements<Protocol>(run);
  const several = analysis.scenarios.length > 1;
  const filters = (Object.keys(FILTERS) as Filter[]).filter((it) => several || it !== "scenario");
  const many = several && Object.keys(job.measurement_ids).length > MOST_CELLS_AT_FIRST;
  const filter = oneOf(params.get("cells"), filters) ?? (many ? "scenario" : "all");
  const inScenario = new Set(scenario.entries.map(({ cell }) => job.measurement_ids[cell]));
  const keeps: Record<Filter, (measurement: HandshakeMeasurement) => boolean> = {
    all: () => true,
    scenario: ({ id }) => inScenario.has(id),
    incomplete: ({ row }) => row.status !== "ok" || shortfallOf(row) !== null,
  };
  return (
    <>
      <Controls view={view} jobs={jobs} compares={false} byScenario={filter === "scenario"} />
      <Section
        title="Cells"
        description={`A cell is one contender in one scenario. The times are of the measure “${MEASURE_LABELS[analysis.measure]}”, over all the connections that completed. Choose a contender for its details.`}
        actions={
          <SegmentedControl
            aria-label="Cells shown"
            size="xs"
            bg="var(--track)"
            data={filters.map((value) => ({ value, label: FILTERS[value] }))}
            value={filter}
            onChange={(cells) => update({ cells })}
          />
        }
      >
        <QueryView query={query} what="the rows">
          {(all) => {
            const shown = all.filter((each) => each.job_id === job.job_id && keeps[filter](each));
            return shown.length > 0 ? (
              <CellsTable measurements={shown} measure={analysis.measure} withScenario={several} />
            ) : (
              <Text size="sm" c="dimmed" ta="center" py="lg">
                {filter === "incomplete"
                  ? "Every connection of every cell completed."
                  : "None yet."}
              </Text>
            );
          }}
        </QueryView>
      </Section>
    </>
  );
}
