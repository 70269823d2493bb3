import { Group, NumberInput, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";

import { Section } from "@/shared/components/section";
import { capitalised, plural } from "@/shared/lib/format";

import { useDecision } from "../api/orchestrator";
import { contenderTitle } from "../methods";

export function PresentChoice({ agent }: { agent: string }) {
  const [degree, setDegree] = useState<number | string>(821);
  const [settled] = useDebouncedValue(Number(degree) || 821, 300);
  const { data, error } = useDecision(agent, settled);
  return (
    <Section title="Right now" description="What the API answers at this agent's present load.">
      <Group align="flex-end" gap="lg">
        <NumberInput
          label="For degree"
          w={120}
          allowDecimal={false}
          value={degree}
          onChange={setDegree}
        />
        {error && <Text c="dimmed">{capitalised(error.message)}.</Text>}
        {!error && data && (
          <div>
            <Text fz={20} fw={650}>
              {contenderTitle(data)}
            </Text>
            <Text size="sm" c="dimmed">
              The machine is {Math.round(data.agent_load_percent ?? 0)}% busy over{" "}
              {plural(data.free_cores, "core")}, which is {Math.round(data.load_percent)}% on the
              map.
              {data.held && " Hysteresis is holding this method."}
              {data.extrapolated && " This degree or load lies outside those measured."}
            </Text>
          </div>
        )}
      </Group>
    </Section>
  );
}
