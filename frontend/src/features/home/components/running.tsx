import { Anchor, Group, Stack, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Agent, Run } from "@/api/types";
import { JobProgress } from "@/shared/components/job-progress";
import { RunStatusBadge, StatusBadge } from "@/shared/components/marks";
import { QueryView } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { plural, when } from "@/shared/lib/format";
import { isActive } from "@/shared/lib/runs";

const JOBS_SHOWN = 4;
const LINES = 3;

/** Jobs come from the agents' queues, since a long run need not be among the latest. */
export function Running({ agents, latest }: { agents: UseQueryResult<Agent[]>; latest: Run[] }) {
  return (
    <Section title="What is running">
      <QueryView query={agents} what="the agents">
        {(fleet) => <Lines agents={fleet} latest={latest} />}
      </QueryView>
    </Section>
  );
}

function Lines({ agents, latest }: { agents: Agent[]; latest: Run[] }) {
  const jobs = agents.flatMap((agent) => agent.queue.map((job) => ({ ...job, agent })));
  const running = jobs.filter(({ status }) => status === "running");
  const shown = [...running, ...jobs.filter((job) => !running.includes(job))].slice(0, JOBS_SHOWN);
  const all = agents.reduce((sum, { queued_jobs }) => sum + queued_jobs, running.length);
  const ended = latest
    .filter((run) => !isActive(run) && !jobs.some(({ run_id }) => run_id === run.id))
    .slice(0, Math.max(0, LINES - shown.length));
  return (
    <Stack gap="sm">
      {jobs.length === 0 && !latest.some(isActive) && <Text size="sm">Nothing is running.</Text>}
      {shown.map(({ job_id, run_id, title, status, progress, agent }) => (
        <Line key={job_id} id={run_id} title={title} badge={<StatusBadge status={status} />}>
          {status === "running" ? `On ${agent.name}` : `Waiting for ${agent.name}${whyIdle(agent)}`}
          {status === "running" && (
            <JobProgress mt={4} size="sm" share={progress} label={`Progress on ${agent.name}`} />
          )}
        </Line>
      ))}
      {all > shown.length && (
        <Anchor component={Link} to="/agents" size="sm" w="fit-content">
          And {plural(all - shown.length, "more job")}
        </Anchor>
      )}
      {ended.length > 0 && (
        <Text size="sm" c="dimmed">
          Earlier runs:
        </Text>
      )}
      {ended.map((run) => (
        <Line key={run.id} id={run.id} title={run.title} badge={<RunStatusBadge run={run} />}>
          Submitted {when(run.created_at)}
        </Line>
      ))}
      <Anchor component={Link} to="/runs" size="sm" w="fit-content">
        See all runs
      </Anchor>
    </Stack>
  );
}

function Line(props: { id: number; title: string; badge: ReactNode; children: ReactNode }) {
  return (
    <div>
      <Group justify="space-between" gap="xs" wrap="nowrap">
        <Anchor component={Link} to={`/runs/${props.id}`} size="sm" fw={600} truncate>
          Run {props.id}: {props.title}
        </Anchor>
        {props.badge}
      </Group>
      <Text component="div" size="sm" c="dimmed" style={{ overflowWrap: "anywhere" }}>
        {props.children}
      </Text>
    </div>
  );
}

function whyIdle({ state, paused }: Agent): string {
  if (state === "offline") return ", which is offline";
  return paused ? ", which is paused" : "";
}
