import { Accordion, SimpleGrid, Text } from "@mantine/core";
import type { ReactNode } from "react";

import { Card } from "@/shared/components/section";
import { exact, sizeText } from "@/shared/lib/format";

import type { HandshakeSpec } from "../types";
import { clientsText } from "../wording";
import { TextField, type FormState } from "./fields";
import { DEFAULTS } from "./params";

interface Props {
  form: FormState<HandshakeSpec>;
}

const siteOf = (spec: HandshakeSpec) => (spec.workload === "tls" ? spec.target : null);
const takesPayload = (spec: HandshakeSpec) =>
  spec.workload === "tls" && !spec.target && !spec.server;

/** Closed at first. Each heading says what is set inside, so that nothing is hidden. */
export function MoreChoices({ form, children }: Props & { children?: ReactNode }) {
  const { spec, params } = form;
  const typed = (name: string) => params.getAll(name).join(", ");
  return (
    <Card aria-label="More settings">
      <Accordion multiple my={-12} styles={{ content: { paddingInline: 0 } }}>
        <Item
          title="Load and sweeps"
          summary={[
            typed("concurrency") ? `${typed("concurrency")} at once` : clientsText(1),
            takesPayload(spec) &&
              `payload ${typed("payloads_bytes") || sizeText(DEFAULTS.payloadBytes)}`,
            spec.rtts_ms.length > 0 && `RTT ${spec.rtts_ms.join(", ")} ms`,
            spec.losses_percent.length > 0 && `loss ${spec.losses_percent.join("%, ")}%`,
          ]}
        >
          <Sweeps form={form} />
        </Item>
        {children}
        <Item
          title="Sampling"
          last
          summary={[
            spec.handshakes === null
              ? "automatic number of handshakes"
              : `${typed("handshakes")} handshakes a cell`,
            spec.timeout_seconds !== null && `timeout ${typed("timeout_seconds")} s`,
            spec.lanes !== null && `lanes ${typed("lanes")}`,
          ]}
        >
          <Sampling form={form} />
        </Item>
      </Accordion>
    </Card>
  );
}

interface ItemProps {
  title: string;
  summary: (string | false | null | undefined)[];
  last?: boolean;
  children: ReactNode;
}

export function Item({ title, summary, last = false, children }: ItemProps) {
  return (
    <Accordion.Item value={title} style={{ borderColor: last ? "transparent" : "var(--line)" }}>
      <Accordion.Control px={0} bg="transparent">
        <Text span fw={650} mr="sm">
          {title}
        </Text>{" "}
        <Text span size="sm" c="dimmed">
          {summary.filter(Boolean).join(" · ")}
        </Text>
      </Accordion.Control>
      <Accordion.Panel>{children}</Accordion.Panel>
    </Accordion.Item>
  );
}

function Sweeps({ form }: Props) {
  const { limits } = form.options;
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }}>
      <TextField
        form={form}
        name="concurrency"
        label="Concurrent clients"
        placeholder="1"
        description={`Give several for a sweep, such as 1, 4, 10, 20, 40. The limit is ${limits.concurrency}.`}
      />
      {takesPayload(form.spec) && (
        <TextField
          form={form}
          name="payloads_bytes"
          label="Payloads"
          placeholder="244 B"
          description={`The client downloads this much after each handshake, such as 16 kB, 2 MB. The limit is ${limits.payload_bytes / 2 ** 30} GiB.`}
        />
      )}
      {!siteOf(form.spec) && (
        <>
          <TextField
            form={form}
            name="rtts_ms"
            label="RTT sweep (ms)"
            placeholder="Each link's own"
            description={`These replace each link's round-trip time. The limit is ${exact(limits.rtt_ms)}.`}
          />
          <TextField
            form={form}
            name="losses_percent"
            label="Loss sweep (%)"
            placeholder="Each link's own"
            description="These replace each link's packet loss, such as 0, 1, 2.5."
          />
        </>
      )}
    </SimpleGrid>
  );
}

function Sampling({ form }: Props) {
  const { limits } = form.options;
  const most = siteOf(form.spec) ? limits.handshakes_per_target_cell : limits.handshakes_per_cell;
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }}>
      <TextField
        form={form}
        name="handshakes"
        label="Handshakes per cell"
        placeholder="Automatic"
        description={`The limit is ${exact(most)}. On a lossy link, comparing means needs at least 1,000.`}
      />
      <TextField
        form={form}
        name="timeout_seconds"
        label="Timeout (s)"
        placeholder="Automatic"
        description="A connection fails if it receives nothing for this long."
      />
      {!siteOf(form.spec) && (
        <TextField
          form={form}
          name="lanes"
          label="Lanes"
          placeholder="As the CPU allows"
          description="Lanes are copies of an emulated link that run in parallel, which shortens the run."
        />
      )}
    </SimpleGrid>
  );
}
