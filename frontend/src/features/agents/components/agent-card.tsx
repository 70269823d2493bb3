import { Anchor, Badge, Group, Stack, Text, Title } from "@mantine/core";
import { Link } from "react-router";

import { useMay } from "@/api/identity";
import type { Agent } from "@/api/types";
import { Card } from "@/shared/components/section";
import { capitalised } from "@/shared/lib/format";

import { activity, machineLine, standings, type Standing } from "../wording";
import { AgentActions } from "./agent-actions";
import { AgentDetails } from "./agent-details";
import { Labels } from "./labels";
import { Queue } from "./queue";

const COLOURS: Record<Standing, string> = {
  online: "teal",
  busy: "indigo",
  offline: "gray",
  paused: "orange",
  revoked: "red",
};

export function AgentCard({ agent }: { agent: Agent }) {
  const { name, machine, revoked, host } = agent;
  const isAdmin = useMay("admin");
  return (
    <Card aria-label={`Agent ${name}`}>
      <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
        <Group justify="space-between" gap="xs">
          <Group gap="xs">
            <Title order={2} fz={17}>
              {name}
            </Title>
            {standings(agent).map((standing) => (
              <Badge key={standing} color={COLOURS[standing]}>
                {capitalised(standing)}
              </Badge>
            ))}
            <Labels labels={agent.labels} />
          </Group>
          {isAdmin && !revoked && <AgentActions agent={agent} />}
        </Group>
        {host && <Text size="sm">{machineLine(host)}</Text>}
        <Text size="sm" c="dimmed">
          {revoked
            ? "It no longer has access to this server. Its measurements stay."
            : activity(agent)}{" "}
          {host && (
            <Anchor component={Link} to={`/compare?${new URLSearchParams({ machine })}`} inherit>
              See its results{machine !== name && `, under the name ${machine}`}
            </Anchor>
          )}
        </Text>
        <Queue agent={agent} />
        {host && !revoked && <AgentDetails agent={agent} host={host} />}
      </Stack>
    </Card>
  );
}
