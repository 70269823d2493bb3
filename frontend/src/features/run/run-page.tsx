import { Button } from "@mantine/core";
import { Suspense, type ComponentType, type ReactNode } from "react";
import { Link } from "react-router";

import { useRun } from "@/api/get-run";
import type { Run } from "@/api/types";
import { ErrorBoundary } from "@/shared/components/error-boundary";
import { RunStatusBadge } from "@/shared/components/marks";
import { Page } from "@/shared/components/page";
import { PageTabs } from "@/shared/components/page-tabs";
import { Loading, QueryView } from "@/shared/components/query-view";
import { SpecSummary } from "@/shared/components/spec-summary";
import { PrintedFigures } from "@/shared/export/printed-figures";
import { when } from "@/shared/lib/format";
import { comparePath } from "@/shared/lib/runs";
import { useRegistry, useWorkload } from "@/shared/lib/workloads";

import { Jobs } from "./components/jobs";
import { Machines } from "./components/machines";
import { RunActions } from "./components/run-actions";

export function RunPage({ id, Notes }: { id: number; Notes: ComponentType<{ run: Run }> }) {
  const query = useRun(id);
  const run = query.data;
  const subtitle = run && (
    <>
      <RunStatusBadge run={run} /> &nbsp;Run {id} · {when(run.created_at)}
      {run.created_by && ` · by ${run.created_by}`} · <SpecSummary run={run} />
    </>
  );
  return (
    <Page
      title={run?.title ?? `Run ${id}`}
      subtitle={subtitle}
      actions={run && <RunActions run={run} first={<CompareButton run={run} />} />}
    >
      {run && <Notes run={run} />}
      <QueryView
        query={query}
        what="the run"
        recovery={
          <Button component={Link} to="/runs" variant="default" size="xs">
            See the runs
          </Button>
        }
      >
        {(loaded) => <Sections run={loaded} />}
      </QueryView>
    </Page>
  );
}

/** A primitives run has one under each of its answers. */
function CompareButton({ run }: { run: Run }) {
  const path = run.spec.workload !== "primitives" && comparePath(run);
  return (
    path && (
      <Button component={Link} to={path}>
        Open in Compare
      </Button>
    )
  );
}

function Sections({ run }: { run: Run }) {
  const { runTabs } = useRegistry();
  const { Results, tabs = { results: "Results" }, untimed } = useWorkload(run.spec);
  const path = `/compare/publish?run=${run.id}`;
  const jobsFirst = qualifiesResults(run);
  const machines = (
    <>
      {!jobsFirst && <Jobs run={run} />}
      <Machines jobs={run.jobs} />
    </>
  );
  return (
    <PrintedFigures value={comparePath(run) ? { path, sections: [] } : null}>
      {jobsFirst && <Jobs run={run} />}
      <PageTabs
        label="Parts of the run"
        tabs={[
          ...Object.entries(tabs).map(([name, label]) => ({
            name,
            label,
            content: guarded(<Results run={run} tab={name} />),
          })),
          ...(untimed ? [] : runTabs).map(({ Content, ...tab }) => ({
            ...tab,
            content: guarded(<Content run={run} />),
          })),
          { name: "machines", label: "Machines", content: machines },
        ]}
      />
    </PrintedFigures>
  );
}

/** Progress, a failure or an import's notes must be seen whichever tab is open. */
function qualifiesResults({ jobs }: Run): boolean {
  return jobs.some(
    ({ status, error, imported, rows }) =>
      status !== "finished" || error || imported || rows.failed > 0,
  );
}

function guarded(content: ReactNode) {
  return (
    <ErrorBoundary>
      <Suspense fallback={<Loading />}>{content}</Suspense>
    </ErrorBoundary>
  );
}
