import { Alert, Anchor, Badge, Group, Stack, Text } from "@mantine/core";

import type { Job, Run } from "@/api/types";
import { ImportNotes } from "@/shared/components/import-notes";
import { JobProgress } from "@/shared/components/job-progress";
import { ImportedBadge, StatusBadge } from "@/shared/components/marks";
import { Card } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import { isActive } from "@/shared/lib/runs";

import { jobMessage, roleOf, samplesRemark } from "../wording";

export function Jobs({ run }: { run: Run }) {
  return (
    <Card aria-label="Jobs">
      <Stack gap="md">
        {run.jobs.map((job) => (
          <JobLine key={job.id} job={job} run={run} />
        ))}
      </Stack>
    </Card>
  );
}

function JobLine({ job, run }: { job: Job; run: Run }) {
  const percent = Math.floor(job.progress * 100);
  return (
    <Stack gap="xs">
      <Group justify="space-between" gap="xs">
        <Group gap="xs">
          <Text size="sm" fw={600}>
            {job.agent ?? job.machine}
          </Text>
          {job.imported && <ImportedBadge />}
          {job.role !== "solo" && <Badge variant="default">{roleOf(job, run)}</Badge>}
          {run.jobs.length > 1 && <StatusBadge status={job.status} />}
          <Text size="sm" c="dimmed">
            {jobMessage(job)}
            {job.attempt > 1 && ` (attempt ${job.attempt})`}
          </Text>
          {job.rows.failed > 0 && (
            <Text size="sm" fw={600} c="var(--mantine-color-error)">
              {plural(job.rows.failed, "row")} failed
            </Text>
          )}
        </Group>
        {job.status === "running" && (
          <Text size="sm" c="dimmed">
            {percent}%
          </Text>
        )}
        {!isActive(job) && job.started_at && job.role !== "server" && (
          <Anchor
            size="sm"
            href={`/api/jobs/${job.id}/document`}
            download={`pqlab-job-${job.id}.json`}
          >
            Download JSON{samplesRemark(job)}
          </Anchor>
        )}
      </Group>
      {isActive(job) && <JobProgress share={job.progress} label={`Progress on ${job.agent}`} />}
      {job.imported && <ImportNotes file={job.imported} />}
      {job.error && (
        <Alert color="red" py="xs" style={{ overflowWrap: "anywhere" }}>
          {job.error}
        </Alert>
      )}
    </Stack>
  );
}
