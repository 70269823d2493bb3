import { Button, Group, Stack, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { Link } from "react-router";

import { useMay, useMayChange } from "@/api/identity";
import { useSubmitRun } from "@/api/submit-run";
import type { Run } from "@/api/types";
import { Tip } from "@/shared/components/hint";
import { Failure } from "@/shared/components/query-view";
import { isActive } from "@/shared/lib/runs";
import { withParams } from "@/shared/lib/url-state";
import { useWorkload } from "@/shared/lib/workloads";
import { placementOf, placementParams } from "@/shared/run-form/placement";

import { useCancelRun } from "../api/cancel-run";
import { useResumeRun } from "../api/resume-run";
import { BundleMenu } from "./bundle-menu";
import { ResumeDialog } from "./resume-dialog";

/** `first` stands before the buttons, in their row. */
export function RunActions({ run, first }: { run: Run; first: ReactNode }) {
  const [cancel, resume, again] = [useCancelRun(run.id), useResumeRun(run.id), useSubmitRun()];
  const [mayStart, mayControl] = [useMay("member"), useMayChange(run)];
  const { spec, title } = run;
  const budgeted = spec.workload === "tls" || spec.workload === "ssh";
  const [resuming, setResuming] = useState(false);
  const placement = placementOf(run);
  const form = withParams(new URLSearchParams({ workload: spec.workload }), {
    from: run.id,
    ...useWorkload(spec).specParams(spec),
    ...placementParams(placement),
  });

  // A new seed, so that a repeat does not inherit one order of contenders, or one pattern of loss.
  const runAgain = () =>
    again.mutate({
      spec: { ...spec, seed: null },
      agents: placement.agents,
      labels: [],
      server_agent: placement.server,
      title,
    });

  if (!mayStart)
    return (
      <>
        {first}
        <BundleMenu run={run} />
      </>
    );
  if (run.jobs.some((job) => job.imported)) {
    form.delete("agent");
    return (
      <Group gap="xs">
        {first}
        <BundleMenu run={run} />
        <Button variant="default" component={Link} to={`/runs/new?${form}`}>
          Measure the same here
        </Button>
      </Group>
    );
  }
  return (
    <Stack gap="xs" align="flex-end" maw={720}>
      <Group gap="xs">
        {first}
        {isActive(run) ? (
          <Button
            variant="default"
            loading={cancel.isPending}
            disabled={!mayControl || run.jobs.filter(isActive).every((job) => job.cancel_requested)}
            onClick={() => cancel.mutate()}
          >
            Cancel
          </Button>
        ) : (
          <>
            <BundleMenu run={run} />
            {run.resumable && (
              <Tip label="Keeps what has finished, and measures the rest.">
                <Button
                  disabled={!mayControl}
                  loading={resume.isPending}
                  onClick={() => (budgeted ? setResuming(true) : resume.mutate(null))}
                >
                  Resume
                </Button>
              </Tip>
            )}
            <Button variant="default" loading={again.isPending} onClick={runAgain}>
              Run again
            </Button>
            <Button variant="default" component={Link} to={`/runs/new?${form}`}>
              Edit as a new run
            </Button>
          </>
        )}
      </Group>
      {!mayControl && (isActive(run) || run.resumable) && (
        <Text size="xs" c="dimmed">
          Only {run.created_by && `${run.created_by} or `}an admin may{" "}
          {isActive(run) ? "cancel" : "resume"} this run.
        </Text>
      )}
      {resuming && budgeted && (
        <ResumeDialog runId={run.id} spec={spec} onClose={() => setResuming(false)} />
      )}
      {cancel.error && <Failure title="The run was not cancelled" error={cancel.error} />}
      {resume.error && <Failure title="The run was not resumed" error={resume.error} />}
      {again.error && <Failure title="The run was not started" error={again.error} />}
    </Stack>
  );
}
