import { Checkbox, FileButton, Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useState } from "react";

import { useRun } from "@/api/get-run";
import type { Agent, RunRequest } from "@/api/types";

import type { Problems } from "./use-run-draft";

export const SCAN_CAPABILITY = "tls-targets";

interface ScanDraft {
  list: string;
  caPem: string | null;
  httpHead: boolean;
}

/** Kept out of the URL, since a list and a CA are long. An earlier scan lends its own. */
export function useScanDraft(from: number | undefined) {
  const earlier = useRun(from).data?.spec;
  const lent = earlier?.workload === "scan" ? earlier : undefined;
  const [typed, setTyped] = useState<Partial<ScanDraft> & { from?: number }>({});
  const own = typed.from === from ? typed : {};
  const values: ScanDraft = {
    list: lent?.endpoints.join("\n") ?? "",
    caPem: lent?.ca_pem ?? null,
    httpHead: lent?.http_head ?? false,
    ...own,
  };
  // The server reads the list as it reads a file of targets. The line break marks it as one.
  const spec = {
    workload: "scan",
    endpoints: [`${values.list}\n`],
    ca_pem: values.caPem,
    http_head: values.httpHead,
    timeout_seconds: lent?.timeout_seconds ?? 5,
  } satisfies RunRequest["spec"];
  const change = (changes: Partial<ScanDraft>) => setTyped({ ...own, ...changes, from });
  return { ...values, spec, change };
}

interface Props {
  draft: ReturnType<typeof useScanDraft>;
  errors: Problems;
  /** Those that will scan. */
  agents: Agent[];
}

export function ScanFields({ draft: { list, caPem, httpHead, change }, errors, agents }: Props) {
  return (
    <Stack gap="sm">
      <Textarea
        label="Endpoints"
        description="Give one HOST:PORT on each line. If a service is not on its usual port, start the line with ssh://, smtp://, imap://, pop3:// or postgres://."
        placeholder={"shop.example:443\nmail.example:25\nssh://bastion.example:2222"}
        autosize
        minRows={5}
        maxRows={12}
        spellCheck={false}
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
        value={list}
        error={errors.endpoints}
        onChange={(event) => change({ list: event.currentTarget.value })}
      />
      {agents.map(({ name, capabilities }) => {
        const allowed = capabilities.find((each) => each.name === SCAN_CAPABILITY);
        return (
          allowed && (
            <Text key={name} size="sm" c={allowed.available ? "dimmed" : "var(--bad)"}>
              {allowed.available
                ? `The agent ${name} may connect to ${allowed.detail}.`
                : `The agent ${name} may connect to no host yet. ${allowed.remedy ?? ""}`}
            </Text>
          )
        );
      })}
      <Group gap="xs">
        <FileButton
          onChange={(file) => void file?.text().then((text) => change({ caPem: text }))}
          inputProps={{ "aria-label": "CA certificates" }}
        >
          {(props) => (
            <Button variant="default" size="xs" {...props}>
              Choose a private CA
            </Button>
          )}
        </FileButton>
        <Text size="sm" c={errors.ca_pem ? "var(--bad)" : "dimmed"}>
          {errors.ca_pem ??
            `Chains are checked against ${caPem ? "your CA" : "the agent's trusted root certificates"}.`}
        </Text>
        {caPem && (
          <Button variant="subtle" size="compact-sm" onClick={() => change({ caPem: null })}>
            Remove it
          </Button>
        )}
      </Group>
      <Checkbox
        label="Ask web servers for their software"
        description="This sends one HEAD request. Without it, a scan sends only handshakes."
        checked={httpHead}
        onChange={(event) => change({ httpHead: event.currentTarget.checked })}
      />
    </Stack>
  );
}
