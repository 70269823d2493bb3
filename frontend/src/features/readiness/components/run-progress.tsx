import { Anchor, Text } from "@mantine/core";
import { Link } from "react-router";

import { useRun } from "@/api/get-run";
import { JobProgress } from "@/shared/components/job-progress";
import { isActive, progressOf } from "@/shared/lib/runs";

/** A run that was started from this page: how far it is, or why it gave nothing. */
export function RunProgress({ id }: { id: number }) {
  const run = useRun(id).data;
  if (!run || run.status === "finished") return null;
  const said = run.jobs.map((job) => job.error ?? job.waiting_reason ?? job.message).find(Boolean);
  return (
    <div role="status">
      {isActive(run) && <JobProgress share={progressOf(run)} mt="xs" />}
      <Text size="sm" mt={4} c={isActive(run) ? "dimmed" : "var(--bad)"}>
        <Anchor component={Link} to={`/runs/${id}`} inherit>
          Run {id}
        </Anchor>
        : {run.status}. {said}
      </Text>
    </div>
  );
}
