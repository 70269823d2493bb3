import {
  Button,
  FileInput,
  Group,
  NumberInput,
  Select,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useEffect, useState } from "react";

import { useAgents } from "@/api/get-agents";
import { useRun } from "@/api/get-run";
import type { RunRequest } from "@/api/types";
import { Form, FormFailure } from "@/shared/components/form";
import { when } from "@/shared/lib/format";
import { defaultAgents, isActive } from "@/shared/lib/runs";

import { useStartRun } from "../api/changes";
import { useOptions } from "../api/queries";
import { RunProgress } from "../components/run-progress";

interface Props {
  value: number | null;
  onChange: (source: { probe_run: number } | null) => void;
}

/** Probes a site through an agent, or takes an earlier probe. */
export function ProbeChoice({ value, onChange }: Props) {
  const [options, agents, start] = [useOptions().data, useAgents().data, useStartRun()];
  const [authority, setAuthority] = useState<File | null>(null);
  const run = useRun(start.data?.id).data;
  const finished = run?.status === "finished" ? run.id : undefined;
  useEffect(() => {
    if (finished) onChange({ probe_run: finished });
  }, [finished, onChange]);
  if (!options || !agents) return null;

  const probe = async (field: (name: string) => string) => {
    const target = {
      host: field("host").trim(),
      port: Number(field("port")),
      ca_pem: await authority?.text(),
    };
    // A few handshakes are enough to learn what it accepts.
    const spec = { workload: "tls", kex: options.site_groups, handshakes: 3, target };
    onChange(null);
    start.mutate({ spec, agents: [field("agent")] } as RunRequest);
  };
  return (
    <Stack gap="sm">
      <Form onSubmit={(field) => void probe(field)}>
        <Group align="flex-end" gap="xs">
          <TextInput
            name="host"
            label="Host"
            placeholder="shop.example"
            required
            flex="2 1 160px"
          />
          <NumberInput
            name="port"
            label="Port"
            defaultValue={443}
            min={1}
            max={65535}
            hideControls
            w={76}
          />
          <Select
            name="agent"
            label="From the agent"
            data={agents.map(({ name }) => name)}
            defaultValue={defaultAgents(agents)[0]}
            allowDeselect={false}
            flex="1 1 110px"
          />
          <FileInput
            label="Its CA, if private"
            clearable
            value={authority}
            onChange={setAuthority}
            flex="1 1 110px"
          />
          <Button type="submit" variant="light" loading={start.isPending || (run && isActive(run))}>
            Probe
          </Button>
        </Group>
        <Text size="xs" c="dimmed">
          An agent connects only to the sites that its operator has allowed.
        </Text>
        <FormFailure title="The probe was not started" error={start.error} />
      </Form>
      {run && <RunProgress id={run.id} />}
      {options.probes.length > 0 && (
        <Select
          label="Or an earlier probe"
          data={options.probes.map(({ run_id, title, created_at }) => ({
            value: String(run_id),
            label: `${title}, ${when(created_at)}`,
          }))}
          value={value === null ? null : String(value)}
          onChange={(id) => onChange(id ? { probe_run: Number(id) } : null)}
        />
      )}
    </Stack>
  );
}
