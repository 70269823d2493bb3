import { Alert, Anchor, Button, Group, Modal, Select, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useEffect, useMemo, useState } from "react";
import { Link } from "react-router";

import { useAgents } from "@/api/get-agents";
import { useRun } from "@/api/get-run";
import { useScanSummaries } from "@/api/get-scan-summary";
import type { Run, RunRequest } from "@/api/types";
import { errorAt, Form, FormFailure } from "@/shared/components/form";
import { Headline } from "@/shared/components/headline";
import { Loading } from "@/shared/components/query-view";
import { when } from "@/shared/lib/format";
import { defaultAgents, isActive } from "@/shared/lib/runs";
import { obstacles } from "@/shared/run-form/placement";
import { SCAN_CAPABILITY, ScanFields, useScanDraft } from "@/shared/run-form/scan-fields";

import { useImport, usePreview, useStartRun } from "../api/changes";
import { useOptions } from "../api/queries";
import { RunProgress } from "../components/run-progress";
import { ImportPreview } from "./import-preview";

interface Props {
  /** A scan or a probe to show the outcome of, in place of the form. */
  runId?: number;
  system?: string;
  onClose: () => void;
}

/** Scans through an agent. Nothing is stored until the changes have been seen and accepted. */
export default function ScanDialog({ runId, system, onClose }: Props) {
  const [shown, setShown] = useState(runId);
  const [repeated, setRepeated] = useState<number>();
  const { data: run, error } = useRun(shown);
  const again = () => {
    setRepeated(shown);
    setShown(undefined);
  };
  return (
    <Modal opened onClose={onClose} title="Scan your servers" size="xl">
      {shown === undefined ? (
        <Choices from={repeated} onRun={setShown} onClose={onClose} />
      ) : run && !isActive(run) ? (
        <Outcome run={run} system={system} onAgain={again} onClose={onClose} />
      ) : (
        <Stack>
          <RunProgress id={shown} />
          <Text size="sm" c="dimmed">
            {error?.message ?? "The scan goes on if you close this. Find it here, or under Runs."}
          </Text>
        </Stack>
      )}
    </Modal>
  );
}

interface ChoicesProps {
  from: number | undefined;
  onRun: (id: number) => void;
  onClose: () => void;
}

function Choices({ from, onRun, onClose }: ChoicesProps) {
  const [options, fleet, start] = [useOptions().data, useAgents().data, useStartRun()];
  const draft = useScanDraft(from);
  const [chosen, setChosen] = useState<string | null>(null);
  if (!options || !fleet) return <Loading />;
  const able = fleet.filter((agent) => obstacles(agent, "scan", [SCAN_CAPABILITY]).length === 0);
  const agent = chosen ?? defaultAgents(able.length > 0 ? able : fleet)[0] ?? "";
  const submit = () =>
    start.mutate({ spec: draft.spec, agents: [agent] } as RunRequest, {
      onSuccess: ({ id }) => onRun(id),
    });
  return (
    <Form onSubmit={submit}>
      <ScanFields
        draft={draft}
        errors={{
          endpoints: errorAt(start.error, "endpoints"),
          ca_pem: errorAt(start.error, "ca_pem"),
        }}
        agents={fleet.filter(({ name }) => name === agent)}
      />
      <Group grow align="flex-start">
        <Select
          label="From the agent"
          data={fleet.map(({ name }) => name)}
          value={agent}
          allowDeselect={false}
          onChange={setChosen}
        />
        {options.probes.length > 0 && (
          <Select
            label="Or open an earlier scan"
            data={options.probes.map(({ run_id, title, created_at }) => ({
              value: String(run_id),
              label: `${title}, ${when(created_at)}`,
            }))}
            onChange={(id) => id && onRun(Number(id))}
          />
        )}
      </Group>
      <FormFailure
        title="The scan was not started"
        error={start.error}
        fields={["endpoints", "ca_pem"]}
      />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button type="submit" loading={start.isPending}>
          Start the scan
        </Button>
      </Group>
    </Form>
  );
}

interface OutcomeProps extends Omit<Props, "runId"> {
  run: Run;
  onAgain: () => void;
}

function Outcome({ run, system = "", onAgain, onClose }: OutcomeProps) {
  const [name, setName] = useState(system);
  const [settled] = useDebouncedValue(name, 400);
  const offer = useMemo(
    () => ({ probe_run: run.id, system: settled.trim() || null }),
    [run.id, settled],
  );
  const [preview, accept, summaries] = [usePreview(), useImport(), useScanSummaries(run).data];
  const { mutate: look } = preview;
  useEffect(() => look(offer), [offer, look]);
  const error = preview.error ?? accept.error;
  return (
    <Stack>
      <div>
        <Headline fz={17}>{summaries?.[0]?.headline ?? run.title}</Headline>
        <Anchor component={Link} to={`/runs/${run.id}`} size="sm">
          See what each endpoint accepts
        </Anchor>
        <RunProgress id={run.id} />
      </div>
      {preview.isPending && <Loading />}
      {error && (
        <Alert color="red" title="Nothing was imported">
          {error.message}
        </Alert>
      )}
      {preview.data && <ImportPreview preview={preview.data} />}
      <TextInput
        label="System (optional)"
        description="Name the system that all these endpoints belong to, or leave this empty to make each endpoint a system."
        maxLength={200}
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" mr="auto" onClick={onAgain}>
          Scan again
        </Button>
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button
          disabled={!preview.data || name !== settled}
          loading={accept.isPending}
          onClick={() => accept.mutate(offer, { onSuccess: onClose })}
        >
          Update the inventory
        </Button>
      </Group>
    </Stack>
  );
}
