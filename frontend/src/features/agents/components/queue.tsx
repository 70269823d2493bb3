import { Anchor, Group, Stack, Text } from "@mantine/core";
import { Link } from "react-router";

import type { Agent } from "@/api/types";
import { JobProgress } from "@/shared/components/job-progress";
import { StatusBadge } from "@/shared/components/marks";
import { plural } from "@/shared/lib/format";

export function Queue({ agent: { queue, queued_jobs } }: { agent: Agent }) {
  if (queue.length === 0) return null;
  const unlisted = queued_jobs - queue.filter(({ status }) => status === "queued").length;
  return (
    <Stack component="ol" aria-label="Queue" gap={6} m={0} p="sm" bg="var(--page)" bdrs="md">
      {queue.map(({ job_id, run_id, title, status, progress }) => (
        <Group component="li" key={job_id} gap="xs" wrap="nowrap">
          <StatusBadge status={status} />
          <Anchor component={Link} to={`/runs/${run_id}`} size="sm" truncate>
            Run {run_id}: {title}
          </Anchor>
          {status === "running" && (
            <JobProgress share={progress} w="min(140px, 18vw)" flex="none" />
          )}
        </Group>
      ))}
      {unlisted > 0 && (
        <Text component="li" display="block" size="sm" c="dimmed">
          and {plural(unlisted, "more job")}
        </Text>
      )}
    </Stack>
  );
}
