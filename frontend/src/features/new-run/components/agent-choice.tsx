import { Badge, Checkbox, Stack, Text } from "@mantine/core";

import type { Agent } from "@/api/types";
import { plural } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";

const STATE_COLOURS: Record<Agent["state"], string> = {
  online: "teal",
  busy: "indigo",
  offline: "gray",
};

interface Props {
  agents: Agent[];
  chosen: string[];
  error?: string;
  onChange: (names: string[]) => void;
}

export function AgentChoice({ agents, chosen, error, onChange }: Props) {
  // A shared link can name an agent that this server lacks; listing it lets the user untick it.
  const names = distinct([...agents.map(({ name }) => name), ...chosen]);
  return (
    <Checkbox.Group label="Agents" value={chosen} error={error} onChange={onChange}>
      <Stack gap="xs" my={6}>
        {names.length === 0 && (
          <Text size="sm" c="dimmed">
            No agent is enrolled yet.
          </Text>
        )}
        {names.map((name) => {
          const agent = agents.find((each) => each.name === name);
          const state = agent && (
            <Badge component="span" size="sm" color={STATE_COLOURS[agent.state]}>
              {agent.state}
            </Badge>
          );
          return (
            <Checkbox
              key={name}
              value={name}
              label={
                <>
                  {name} {state}
                </>
              }
              description={describe(agent)}
            />
          );
        })}
      </Stack>
    </Checkbox.Group>
  );
}

function describe(agent: Agent | undefined): string {
  if (!agent) return "Not enrolled on this server";
  return [
    agent.host?.cpu ?? "Has not reported yet",
    agent.queued_jobs > 0 && `${plural(agent.queued_jobs, "job")} queued`,
    agent.state === "offline" && "a run will wait for it",
  ]
    .filter(Boolean)
    .join(" · ");
}
