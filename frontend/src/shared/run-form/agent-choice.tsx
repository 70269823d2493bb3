import { Badge, Checkbox, Chip, Group, Input, Radio, Stack, Text } from "@mantine/core";

import type { Agent } from "@/api/types";
import { WithCode } from "@/shared/components/with-code";
import { plural } from "@/shared/lib/format";
import { distinct, toggled } from "@/shared/lib/lists";

import { hasLabels, obstacles, placementParams, type Placement } from "./placement";
import type { Problems, RunDraft } from "./use-run-draft";

const STATE_COLOURS: Record<Agent["state"], string> = {
  online: "teal",
  busy: "indigo",
  offline: "gray",
};
const LIST = { gap: "xs", my: 6, p: 3, mx: -3, mah: 420, style: { overflowY: "auto" } } as const;

export function AgentChoice({ draft, errors }: { draft: RunDraft; errors: Problems }) {
  const { fleet, placement, needs } = draft;
  const place = (changes: Partial<Placement>) =>
    draft.change(placementParams({ ...placement, ...changes }));
  // A shared link can name what this server lacks; listing it lets the user untick it.
  const names = distinct([...fleet.map(({ name }) => name), ...placement.agents]);
  const labels = distinct([...fleet.flatMap((agent) => agent.labels), ...placement.labels]);

  function about(name: string, needed?: string[]) {
    const agent = fleet.find((each) => each.name === name);
    const reasons = agent ? obstacles(agent, needs.workload, needed) : [];
    return {
      label: <AgentName name={name} agent={agent} />,
      description: <Description agent={agent} obstacles={reasons} />,
    };
  }

  return (
    <>
      {needs.serverCapabilities && (
        <Radio.Group
          label="Server"
          description={fleet.length < 2 && "This needs two agents. Enrol another first."}
          value={placement.server}
          error={errors.server_agent}
          onChange={(server) => draft.change({ server })}
        >
          <Stack {...LIST}>
            {fleet.map(({ name }) => (
              <Radio key={name} value={name} {...about(name, needs.serverCapabilities)} />
            ))}
          </Stack>
        </Radio.Group>
      )}
      <Input.Wrapper
        role="group"
        aria-label={needs.serverCapabilities ? "Clients" : "Agents"}
        label={needs.serverCapabilities ? "Clients" : "Agents"}
        labelElement="div"
        error={errors.agents}
      >
        <Stack {...LIST}>
          {names.length === 0 && (
            <Text size="sm" c="dimmed">
              No agent is enrolled yet.
            </Text>
          )}
          {names.map((name) => {
            const byLabel = fleet.some((each) => each.name === name && hasLabels(each, placement));
            return (
              <Checkbox
                key={name}
                {...about(name, needs.capabilities)}
                checked={byLabel || placement.agents.includes(name)}
                disabled={byLabel || name === placement.server}
                onChange={() => place({ agents: toggled(placement.agents, name) })}
              />
            );
          })}
        </Stack>
      </Input.Wrapper>
      {labels.length > 0 && (
        <Input.Wrapper
          label="By label"
          labelElement="div"
          description="Adds every agent that has all of the chosen labels."
          error={errors.labels}
        >
          <Group gap={6} my={6} role="group" aria-label="Labels">
            {labels.toSorted().map((label) => (
              <Chip
                key={label}
                size="xs"
                checked={placement.labels.includes(label)}
                // Not through `place`: an agent that was only the default gives way to the labels.
                onChange={() => draft.change({ label: toggled(placement.labels, label) })}
              >
                {label}
              </Chip>
            ))}
          </Group>
        </Input.Wrapper>
      )}
    </>
  );
}

function AgentName({ name, agent }: { name: string; agent: Agent | undefined }) {
  return (
    <>
      {name}{" "}
      {agent && (
        <Badge component="span" size="sm" color={STATE_COLOURS[agent.state]}>
          {agent.state}
        </Badge>
      )}{" "}
      {agent?.paused && (
        <Badge component="span" size="sm" color="orange">
          paused
        </Badge>
      )}
    </>
  );
}

function Description({ agent, obstacles }: { agent: Agent | undefined; obstacles: string[] }) {
  if (!agent) return "Not enrolled on this server";
  const facts = [
    agent.host?.cpu ?? "Has not reported yet",
    agent.queued_jobs > 0 && `${plural(agent.queued_jobs, "job")} queued`,
    (agent.state === "offline" || agent.paused) && "a run will wait for it",
  ];
  return (
    <>
      {facts.filter(Boolean).join(" · ")}
      {obstacles.map((obstacle) => (
        <Text key={obstacle} span inherit display="block" mt={3} c="var(--caution)">
          <WithCode>{obstacle}</WithCode>
        </Text>
      ))}
    </>
  );
}
