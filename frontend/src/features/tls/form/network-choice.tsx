import { Radio, SimpleGrid, Stack, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";

import type { Agent } from "@/api/types";
import { Section } from "@/shared/components/section";

import type { HandshakeSpec } from "../types";
import { INPUT_FIRST, TextField, type FormState } from "./fields";
import { LinkChoice } from "./link-choice";
import { networkOf, type Network } from "./scenarios";

const NETWORKS: Record<Network, [string, string]> = {
  local: ["One machine", "The agent is both client and server."],
  agents: [
    "Agent to agent",
    "One agent is the server, and others connect to it over the real network.",
  ],
  target: ["A site", "The agent connects to a running server that its operator has allowed."],
};

interface Props {
  form: FormState;
  measuring: Agent[];
  caPem: string;
  onCaPem: (text: string) => void;
}

/** With no fields for a `site`, none can be chosen. */
export function NetworkChoice({
  form,
  site,
}: {
  form: FormState<HandshakeSpec>;
  site?: ReactNode;
}) {
  const networks = Object.entries(NETWORKS).filter(([value]) => site || value !== "target");
  const network = site || form.spec.two_agents ? networkOf(form.params) : "local";

  // A site needs other algorithms than a server of our own, so each starts from its usual ones.
  function choose(next: string) {
    const reset = next === "target" || network === "target";
    form.change({
      network: next === "local" ? null : next,
      ...(reset && { kex: null, sig: null, stacks: null }),
    });
  }

  return (
    <Section title="Network">
      <Stack>
        <Radio.Group aria-label="Between" value={network} onChange={choose}>
          <SimpleGrid cols={{ base: 1, sm: 3 }}>
            {networks.map(([value, [label, description]]) => (
              <Radio key={value} value={value} label={label} description={description} />
            ))}
          </SimpleGrid>
        </Radio.Group>
        {network === "target" ? site : <LinkChoice form={form} />}
        {network !== "local" && (
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <TextField
              form={form}
              name="client_interface"
              label="Client's interface (optional)"
              placeholder="As routed"
              description="An example is uesimtun0 on a 5G UE. The agent's operator must allow the interface."
            />
            {network === "agents" && (
              <TextField
                form={form}
                name="server_interface"
                label="Server's interface (optional)"
                placeholder="As routed"
              />
            )}
          </SimpleGrid>
        )}
      </Stack>
    </Section>
  );
}

export function SiteFields({ form, measuring, caPem, onCaPem }: Props) {
  const allowed = measuring.flatMap(({ name, capabilities }) =>
    capabilities
      .filter((each) => each.name === "tls-targets" && each.available)
      .map(({ detail }) => `${name} may reach ${detail}.`),
  );
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TextField form={form} name="host" label="Host" placeholder="example.com" />
        <TextField form={form} name="port" label="Port" placeholder="443" />
        <TextField form={form} name="path" label="Path to download" placeholder="/" />
        <TextField
          form={form}
          name="server_name"
          label="Name to verify (optional)"
          placeholder="The host"
        />
      </SimpleGrid>
      {allowed.length > 0 && (
        <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
          {allowed.join(" ")}
        </Text>
      )}
      <Textarea
        label="CA certificates, in PEM (optional)"
        description="Give these if the site uses a private CA. They are not kept in this page's address."
        placeholder="Those that the agent's system trusts"
        inputWrapperOrder={INPUT_FIRST}
        rows={2}
        resize="vertical"
        spellCheck={false}
        value={caPem}
        error={form.errors.ca_pem}
        onChange={(event) => onCaPem(event.target.value)}
      />
    </>
  );
}
