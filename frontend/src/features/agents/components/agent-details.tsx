import { Code, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

import type { Agent, Host } from "@/api/types";
import { FactList } from "@/shared/components/fact-list";
import { WithCode } from "@/shared/components/with-code";
import { plural } from "@/shared/lib/format";
import { hostFacts } from "@/shared/lib/host-facts";
import { distinct } from "@/shared/lib/lists";

import { byCodePath } from "../wording";

export function AgentDetails({ agent, host }: { agent: Agent; host: Host }) {
  const { implementations, workloads, load_percent } = agent;
  const algorithms = distinct(implementations.flatMap((each) => Object.keys(each.algorithms)));
  const lacking = agent.capabilities.filter(({ available }) => !available);
  const working = agent.capabilities.filter(({ available }) => available);
  return (
    <details>
      <Text component="summary" size="sm" fw={500}>
        Machine, libraries and capabilities{" "}
        <Text span inherit c="dimmed" fw={400}>
          · runs {plural(algorithms.length, "algorithm")}
        </Text>
        {lacking.length > 0 && (
          <Text span inherit c="var(--caution)" fw={400}>
            {" "}
            · lacks {lacking.length} {lacking.length === 1 ? "capability" : "capabilities"}
          </Text>
        )}
      </Text>
      <Stack gap="lg" mt="sm">
        <FactList
          facts={[
            ...hostFacts(host),
            [
              "Load",
              load_percent === null ? undefined : `${Math.round(load_percent)}% of all cores`,
            ],
            ["Workloads", workloads.join(", ") || null],
          ]}
        />
        <SimpleGrid cols={{ base: 1, md: 2 }} spacing={40} verticalSpacing="lg">
          <Part title="Libraries">
            {implementations.map((library) => (
              <Library key={library.name} library={library} />
            ))}
          </Part>
          <Part title="Capabilities">
            {[...lacking, ...working].map((capability) => (
              <Capability key={capability.name} capability={capability} />
            ))}
          </Part>
        </SimpleGrid>
      </Stack>
    </details>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack gap="xs" fz={13.5}>
      <Title order={3} fz="xs" c="dimmed">
        {title}
      </Title>
      {children}
    </Stack>
  );
}

function Library({ library }: { library: Agent["implementations"][number] }) {
  const { name, version, description, error, algorithms } = library;
  return (
    <div>
      <Text span inherit fw={600}>
        {name}
      </Text>
      {version && ` · ${version}`}
      <Text inherit c={error ? "var(--caution)" : "dimmed"}>
        {error ?? description}
      </Text>
      {byCodePath(algorithms).map(([path, names]) => (
        <details key={path}>
          <summary>
            {plural(names.length, "algorithm")}, code path <Code>{path}</Code>
          </summary>
          <Text inherit c="dimmed" pl="md">
            {names.join(", ")}
          </Text>
        </details>
      ))}
    </div>
  );
}

function Capability({ capability }: { capability: Agent["capabilities"][number] }) {
  const { title, available, detail, remedy } = capability;
  return (
    <div>
      <Text span inherit fw={600}>
        {title}
      </Text>{" "}
      <Text span inherit c={available ? "var(--good)" : "var(--caution)"}>
        {available ? "available" : "not available"}
      </Text>
      <Text inherit c="dimmed">
        <WithCode>{detail}</WithCode>
      </Text>
      {remedy && (
        <Text inherit>
          Remedy: <WithCode>{remedy}</WithCode>
        </Text>
      )}
    </div>
  );
}
