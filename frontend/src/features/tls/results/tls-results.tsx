import { Button } from "@mantine/core";

import type { Run } from "@/api/types";
import { NothingHere } from "@/shared/components/empty-state";
import { QueryView } from "@/shared/components/query-view";
import { isActive } from "@/shared/lib/runs";
import { oneOf, useOpenMeasurement, useUrlState } from "@/shared/lib/url-state";
import type { ResultsProps } from "@/shared/lib/workloads";

import { useAnalyses } from "../api/get-analysis";
import type { Entry, JobAnalysis, Measure, Protocol, Statistic } from "../types";
import { MEASURE_LABELS, STATISTIC_LABELS } from "../wording";
import { Answer } from "./answer";
import { Boxes } from "./boxes";
import { Cells } from "./cells";
import { Controls } from "./controls";
import { CostsTable } from "./costs-table";
import { leadingScenario, withDistinctLabels } from "./findings";
import { HeatMap } from "./heat-map";
import { QuicTable } from "./quic-table";
import { SiteSection } from "./site-section";
import { Sizes } from "./sizes";
import { Sweeps } from "./sweeps";
import type { View } from "./view";

type Props = (ResultsProps<"tls"> | ResultsProps<"ssh">) & { tab: string };

export default function TlsResults({ run, tab }: Props) {
  const [params, update] = useUrlState();
  const query = useAnalyses(run, {
    measure: oneOf(params.get("measure"), Object.keys(MEASURE_LABELS) as Measure[]),
    statistic: oneOf(params.get("statistic"), Object.keys(STATISTIC_LABELS) as Statistic[]),
    baseline: params.get("baseline") ?? undefined,
  });
  return (
    <QueryView
      query={query}
      what="the results"
      recovery={
        <Button variant="default" size="xs" onClick={() => update({ baseline: null })}>
          Use the usual baseline
        </Button>
      }
    >
      {(jobs) => <Loaded run={run} tab={tab} jobs={jobs.map(withDistinctLabels)} />}
    </QueryView>
  );
}

function Loaded({ run, tab, jobs }: { run: Run<Protocol>; tab: string; jobs: JobAnalysis[] }) {
  const [params] = useUrlState();
  const [, openMeasurement] = useOpenMeasurement();
  const job = jobs.find(({ job_id }) => String(job_id) === params.get("job")) ?? jobs[0];
  const scenarios = job?.analysis.scenarios ?? [];
  const scenario =
    scenarios.find(({ label }) => label === params.get("scenario")) ?? leadingScenario(scenarios);
  if (!job || !scenario)
    return (
      <NothingHere>
        {isActive(run)
          ? "Results appear after the first repetition."
          : "This run measured nothing."}
      </NothingHere>
    );

  const { analysis } = job;
  const open = ({ cell }: Entry) => openMeasurement(job.measurement_ids[cell] ?? null);
  const tls = run.spec.workload === "tls" ? run.spec : null;
  const view: View = { run, tls, job, analysis, scenario, open };
  const timed = scenarios.some(({ entries }) => entries.some(({ box }) => box));
  const controls = (timed || jobs.length > 1) && <Controls view={view} jobs={jobs} />;
  if (tab === "charts")
    return (
      <>
        {controls}
        {!timed && <NothingHere>No contender has a time to draw.</NothingHere>}
        {timed && !tls?.target && !tls?.server && <HeatMap view={view} />}
        <Sweeps view={view} />
        <Boxes view={view} />
        <Sizes view={view} />
      </>
    );
  if (tab === "cells") return <Cells view={view} jobs={jobs} />;
  return (
    <>
      <Answer view={view} />
      {controls}
      {analysis.site && <SiteSection site={analysis.site} isStarted={Boolean(tls?.server)} />}
      <CostsTable view={view} />
      <QuicTable view={view} />
    </>
  );
}
