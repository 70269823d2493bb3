import { Anchor, Group, Stack, Text } from "@mantine/core";
import { Link } from "react-router";

import { JobProgress } from "@/shared/components/job-progress";
import { StatusBadge } from "@/shared/components/marks";
import { Section } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";

import type { StudyRun } from "../types";

/** The ordinary runs that the study is made of, as they stand on one agent. */
export function Parts({ run, agent }: { run: StudyRun; agent: string }) {
  const own = run.runs.flatMap((part) =>
    part.jobs
      .filter((job) => job.agent === agent && job.role !== "server")
      .map((job) => ({ part, job })),
  );
  const current = own.find(({ job }) => job.status === "running" || job.status === "queued")?.job;
  return (
    <Section
      title="Runs"
      description="Open a run for its measurements, their conditions and the raw samples."
    >
      <Stack gap="xs">
        {own.map(({ part, job }) => (
          <div key={job.id}>
            <Group gap="xs">
              <StatusBadge status={job.status} />
              <Anchor component={Link} to={`/runs/${part.id}`} size="sm">
                {part.title}
              </Anchor>
              <Text size="sm" c="dimmed">
                {job === current && (job.waiting_reason ?? job.message)}
              </Text>
              <Text size="sm" c="var(--mantine-color-error)">
                {job.error ?? (job.rows.failed > 0 && `${plural(job.rows.failed, "row")} failed`)}
              </Text>
            </Group>
            {job.status === "running" && (
              <JobProgress mt={6} share={job.progress} label={`Progress of ${part.title}`} />
            )}
          </div>
        ))}
        {run.deleted_runs > 0 && (
          <Text size="sm" c="dimmed">
            The report leaves out {plural(run.deleted_runs, "deleted run")}. A run can be restored
            from{" "}
            <Anchor component={Link} to="/runs?deleted=true" inherit>
              the deleted runs
            </Anchor>{" "}
            until it is deleted for good.
          </Text>
        )}
      </Stack>
    </Section>
  );
}
