import { Stack, Text } from "@mantine/core";
import { lazy } from "react";

import { useMeasurements } from "@/api/get-measurements";
import type { Run } from "@/api/types";
import { NothingHere } from "@/shared/components/empty-state";
import { QueryView } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { isActive } from "@/shared/lib/runs";

import { useTimelines } from "./api/get-timelines";
import { ChartSlot } from "./components/chart-slot";
import { RunEnergy } from "./components/run-energy";
import { linesOf } from "./lines";
import type { Timeline } from "./types";

const TimelineChart = lazy(() => import("./components/timeline-chart"));

export default function RunTelemetry({ run }: { run: Run }) {
  const [rows, timelines] = [useMeasurements(run), useTimelines(run)];
  const lines = linesOf(rows.data ?? []);
  // A run's energy comes last, so its absence means nothing until the run has ended.
  const showsEnergy = lines.some(
    ({ use }) => use.energy !== null || (!isActive(run) && use.missing.energy),
  );
  const drawn = timelines.data?.filter(({ points }) => points.length > 1) ?? [];
  return (
    <QueryView query={rows} what="the rows">
      {() => (
        <>
          {showsEnergy ? (
            <RunEnergy lines={lines} />
          ) : (
            <NothingHere>
              {isActive(run)
                ? "Energy is reported at the end of a run."
                : "This run has no energy figures."}
            </NothingHere>
          )}
          <QueryView query={timelines} what="the timeline">
            {() => drawn.length > 0 && <Timelines drawn={drawn} />}
          </QueryView>
        </>
      )}
    </QueryView>
  );
}

function Timelines({ drawn }: { drawn: Timeline[] }) {
  return (
    <Section
      title="Timeline"
      description="The timeline shows the whole machine during the run. Point to a moment, or use the arrow keys, to see what was running."
    >
      <Stack gap="lg">
        {drawn.map((timeline) => (
          <div key={timeline.job_id}>
            <Text size="sm">
              <strong>{timeline.machine}</strong>
              {timeline.role !== "solo" && `, the ${timeline.role}`}{" "}
              <Text span inherit c="dimmed">
                {sensorsOf(timeline)}
              </Text>
            </Text>
            <ChartSlot>
              <TimelineChart timeline={timeline} />
            </ChartSlot>
          </div>
        ))}
      </Stack>
    </Section>
  );
}

function sensorsOf({ sensor, points }: Timeline): string {
  const power = sensor === null ? "no power sensor" : `power from ${sensor}`;
  return `· ${power}${points.some(({ celsius }) => celsius !== null) ? "" : " · no temperature sensor"}`;
}
