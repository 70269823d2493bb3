import { Button, Group } from "@mantine/core";
import { Link } from "react-router";

import { useRun } from "@/api/get-run";
import { useSubmitRun } from "@/api/submit-run";
import { StatusBadge } from "@/shared/components/marks";
import { Page } from "@/shared/components/page";
import { Failure, QueryView } from "@/shared/components/query-view";
import { plural, when } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { isActive, newRunPath } from "@/shared/lib/runs";

import { useCancelRun } from "./api/cancel-run";
import { Answers } from "./components/answers";
import { Jobs } from "./components/jobs";
import { Machines } from "./components/machines";
import { Rows } from "./components/rows";
import { samplingLabel } from "./wording";

export function RunPage({ id }: { id: number }) {
  const query = useRun(id);
  const [cancel, again] = [useCancelRun(id), useSubmitRun()];
  const run = query.data;
  const agents = distinct(run?.jobs.map((job) => job.agent) ?? []);

  const subtitle = run && (
    <Group gap="xs">
      <StatusBadge status={run.status} />
      Run {id} · {when(run.created_at)} · {plural(run.spec.algorithms.length, "algorithm")} ·{" "}
      {samplingLabel(run.spec)}
    </Group>
  );
  const actions =
    run &&
    (isActive(run) ? (
      <Button
        key="cancel"
        variant="default"
        loading={cancel.isPending}
        disabled={run.jobs.some((job) => job.cancel_requested)}
        onClick={() => cancel.mutate()}
      >
        Cancel
      </Button>
    ) : (
      <Group gap="xs" key="again">
        {/* A new seed, so that a repeat does not inherit one order of contenders. */}
        <Button
          variant="default"
          loading={again.isPending}
          onClick={() =>
            again.mutate({
              spec: { ...run.spec, seed: null },
              agents,
              labels: [],
              title: run.title,
            })
          }
        >
          Run again
        </Button>
        <Button variant="default" component={Link} to={newRunPath(run.spec, agents)}>
          Edit as a new run
        </Button>
      </Group>
    ));

  return (
    <Page title={run?.title ?? `Run ${id}`} subtitle={subtitle} actions={actions}>
      {cancel.error && <Failure title="The run was not cancelled" error={cancel.error} />}
      {again.error && <Failure title="The run was not started" error={again.error} />}
      <QueryView
        query={query}
        what="the run"
        recovery={
          <Button component={Link} to="/" variant="default" size="xs">
            See the runs
          </Button>
        }
      >
        {(loaded) => (
          <>
            <Jobs run={loaded} />
            {!isActive(loaded) && <Answers run={loaded} />}
            <Rows run={loaded} />
            <Machines jobs={loaded.jobs} />
          </>
        )}
      </QueryView>
    </Page>
  );
}
