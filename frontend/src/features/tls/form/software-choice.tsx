import { Checkbox, MultiSelect, Select, SimpleGrid, Stack } from "@mantine/core";

import type { Agent } from "@/api/types";
import { Section } from "@/shared/components/section";
import { distinct } from "@/shared/lib/lists";

import { TRANSPORT_LABELS } from "../wording";
import { ENTER_STARTS_NO_RUN, INPUT_FIRST, type FormState } from "./fields";
import { CLIENT_CERTIFICATE, NAMED_SERVER } from "./form";
import { DEFAULTS, orNone } from "./params";

const CHOICE = { wrapperProps: ENTER_STARTS_NO_RUN, inputWrapperOrder: INPUT_FIRST };
// No operator's name can be this one.
const OURS = "(pqlab)";

export function SoftwareChoice({ form, agents }: { form: FormState; agents: Agent[] }) {
  const { spec, errors, change } = form;
  const [stacks, servers] = [spec.stacks ?? DEFAULTS.stacks, spec.server_stacks ?? []];
  const offered = agents.flatMap(({ implementations }) => implementations);
  const outside = Boolean(spec.target || spec.server);
  const openssls = offered.filter(({ version }) => version?.startsWith("OpenSSL"));
  const stackData = distinct([
    ...stacks,
    ...servers,
    "rustls",
    ...openssls.map(({ name }) => name),
  ]).map((name) => {
    const versions = distinct(openssls.filter((it) => it.name === name).map((it) => it.version));
    return { value: name, label: versions.length === 1 ? `${name} (${versions[0]})` : name };
  });
  const libraries = offered.filter(({ version }) =>
    /^(liboqs \d|AWS-LC|OpenSSL|Source )/.test(version ?? ""),
  );
  const namedServers = namesUnder(NAMED_SERVER, agents, spec.server);
  const certificates = namesUnder(CLIENT_CERTIFICATE, agents, spec.client_certificate);
  return (
    <Section
      title="Software"
      description="The library can matter as much as the algorithm, so each stack has its own baseline."
    >
      <Stack gap="sm">
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <MultiSelect
            {...CHOICE}
            label={outside || servers.length > 0 ? "Client's stacks" : "Stacks"}
            data={stackData}
            value={stacks}
            error={errors.stacks}
            onChange={(names) => change({ stacks: orNone(names) })}
          />
          {!spec.target && (
            <Select
              {...CHOICE}
              label="Server"
              allowDeselect={false}
              description={
                namedServers.length === 0 &&
                "To start your own, such as nginx, name it under [tls.servers] in agent.toml."
              }
              data={[{ value: OURS, label: "pqlab's own" }, ...namedServers]}
              value={spec.server ?? OURS}
              onChange={(name) => change({ named_server: name === OURS ? null : name, sig: null })}
            />
          )}
          {!outside && (
            <MultiSelect
              {...CHOICE}
              label="Server's stacks (optional)"
              placeholder={servers.length > 0 ? undefined : "The same as the client's"}
              data={stackData}
              value={servers}
              onChange={(names) => change({ server_stacks: names })}
            />
          )}
          {[...stacks, ...servers].includes("rustls") && (
            <MultiSelect
              {...CHOICE}
              label="Libraries under rustls (optional)"
              placeholder={spec.implementations ? undefined : "liboqs, where it has the algorithm"}
              data={distinct([
                ...(spec.implementations ?? []),
                ...libraries.map(({ name }) => name),
              ])}
              value={spec.implementations ?? []}
              onChange={(names) => change({ implementations: names })}
            />
          )}
          {outside && certificates.length > 0 && (
            <Select
              {...CHOICE}
              label="Client certificate (optional)"
              placeholder="None"
              data={certificates}
              value={spec.client_certificate ?? null}
              onChange={(name) => change({ client_certificate: name })}
            />
          )}
        </SimpleGrid>
        <Checkbox.Group
          label="Transports"
          value={spec.transports ?? DEFAULTS.transports}
          error={errors.transports}
          onChange={(names) => change({ transports: orNone(names) })}
        >
          <SimpleGrid cols={{ base: 1, sm: 2 }} my={4}>
            <Checkbox
              value="tcp"
              label={TRANSPORT_LABELS.tcp}
              description="Requests use HTTP/1.1."
            />
            <Checkbox
              value="quic"
              label={TRANSPORT_LABELS.quic}
              description="Requests use HTTP/3. Only rustls supports it."
            />
          </SimpleGrid>
        </Checkbox.Group>
      </Stack>
    </Section>
  );
}

/** What the agents' operators have named. A shared address may name one that is gone. */
function namesUnder(prefix: string, agents: Agent[], chosen?: string | null): string[] {
  const names = agents.flatMap(({ capabilities }) => capabilities.map(({ name }) => name));
  const found = names.filter((name) => name.startsWith(prefix));
  return distinct([...(chosen ? [chosen] : []), ...found.map((name) => name.slice(prefix.length))]);
}
