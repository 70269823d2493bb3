import { Badge, Button, FileButton, Group, List, Modal, Stack, Text } from "@mantine/core";
import { useState } from "react";

import { useMay } from "@/api/identity";
import { EditConflict } from "@/shared/components/edit-conflict";
import { FactList } from "@/shared/components/fact-list";
import { Failure } from "@/shared/components/query-view";
import { capitalised } from "@/shared/lib/format";
import type { Fact } from "@/shared/lib/host-facts";
import { useReturnFocus } from "@/shared/lib/return-focus";

import { useAddPolicy, useRemovePolicy } from "../api/changes";
import { useOptions } from "../api/queries";
import { useTerms } from "../terms";
import type { Policy } from "../types";
import { day, years } from "../wording";

export function PolicyDialog({ policy, onClose }: { policy: Policy; onClose: () => void }) {
  const [add, remove, mayChange, { choose }] = [
    useAddPolicy(),
    useRemovePolicy(),
    useMay("member"),
    useTerms(),
  ];
  const isAdded = useOptions().data?.added_policies.includes(policy.name);
  const [text, setText] = useState("");
  const namesake = add.error?.saved as { policy: Policy; version: number } | null | undefined;
  const error = (namesake ? null : add.error) ?? remove.error;
  const send = (file: File, version: number) =>
    add.mutate({ file, version }, { onSuccess: ({ name }) => choose({ policy: name }) });
  // The file was edited elsewhere, from a version that nobody knows, so it replaces nothing unasked.
  const upload = (file: File | null) => {
    if (!file) return;
    send(file, 0);
    file.text().then(setText, () => setText(file.name));
  };
  useReturnFocus();
  return (
    <Modal opened onClose={onClose} title={policy.title} size="lg">
      <Stack gap="sm">
        <Text size="sm">{policy.summary}</Text>
        <FactList facts={facts(policy)} />
        <Text size="sm" fw={600}>
          Sources, checked on {day(policy.checked)}
        </Text>
        <List size="sm" spacing={4}>
          {policy.sources.map(({ title, grade }, index) => (
            <List.Item key={index}>
              {title}{" "}
              <Badge size="sm" color={grade === "primary" ? "teal" : "gray"}>
                {grade}
              </Badge>
            </List.Item>
          ))}
        </List>
        {namesake && (
          <EditConflict
            key={namesake.version}
            title={`Not added: the team has another policy named ${namesake.policy.name}`}
            differences={[
              { label: "Policy", saved: JSON.stringify(namesake.policy, null, 2), mine: text },
            ]}
          >
            <Button
              size="xs"
              onClick={() => add.variables && send(add.variables.file, namesake.version)}
            >
              Replace it with yours
            </Button>
          </EditConflict>
        )}
        {error && <Failure title="The policies were not changed" error={error} />}
        <Text size="xs" c="dimmed">
          To write your own policy, download this one, give it a new name and title, edit it and add
          it.
        </Text>
        <Group gap="xs">
          <Button
            variant="default"
            component="a"
            download={`${policy.name}.json`}
            href={asFile(policy)}
          >
            Download
          </Button>
          {mayChange && (
            <FileButton accept=".toml,.json" onChange={upload} key={add.submittedAt}>
              {(props) => (
                <Button variant="default" loading={add.isPending} {...props}>
                  Add a policy file
                </Button>
              )}
            </FileButton>
          )}
          {mayChange && isAdded && (
            <Button
              variant="light"
              color="red"
              onClick={() =>
                remove.mutate(policy.name, { onSuccess: () => choose({ policy: undefined }) })
              }
            >
              Remove this policy
            </Button>
          )}
        </Group>
      </Stack>
    </Modal>
  );
}

function asFile(policy: Policy): string {
  return `data:application/json,${encodeURIComponent(JSON.stringify(policy, null, 2))}`;
}

function protocolTitle(protocol: string): string {
  return protocol === "ikev2" ? "IKEv2" : protocol.toUpperCase();
}

function priorities(policy: Policy): string | undefined {
  if (!policy.priority_deadlines) return undefined;
  const { priority_migration_years: migration, priority_secrecy_years: secrecy } = policy;
  const bound = policy.priority_secrecy_inclusive ? "at least" : "over";
  return (
    "High criticality" +
    (migration == null ? "" : ` with over ${years(migration)} to migrate`) +
    (secrecy == null ? "" : `, or ${bound} ${years(secrecy)} of secrecy`)
  );
}

function facts(policy: Policy): Fact[] {
  const due = (role: "key_exchange" | "authentication") => {
    const [usual, sooner] = [policy.deadlines[role], policy.priority_deadlines?.[role]];
    return day(usual) + (sooner && sooner < usual ? `, or ${day(sooner)} for priorities` : "");
  };
  const listed = (names: string[]) => names.join(", ") || undefined;
  const modulus = policy.hybrid_min_modulus_bits;
  const expiring = Object.entries(policy.allowed_until);
  return [
    ["Edition", policy.issued ?? undefined],
    ["Key exchange deadline", due("key_exchange")],
    ["Authentication deadline", due("authentication")],
    [
      "Code signing deadline",
      policy.code_signing_deadline ? day(policy.code_signing_deadline) : undefined,
    ],
    ...Object.entries(policy.protocol_deadlines).map(([protocol, date]): Fact => [
      `${protocolTitle(protocol)} by`,
      day(date),
    ]),
    ["Priorities", priorities(policy)],
    ["Allowed", listed(policy.allowed)],
    ["Not allowed", policy.allows_hash_ml_dsa ? undefined : "HashML-DSA"],
    ["Not confirmed", listed(policy.unconfirmed)],
    ["Also, for signing code", listed(policy.allowed_for_code_signing)],
    ["Allowed temporarily", listed(expiring.map(([name, until]) => `${name} until ${day(until)}`))],
    ["Preferred", listed(policy.preferred)],
    ["Hybrids", capitalised(policy.hybrid)],
    ["Hybrids only in", listed(policy.hybrid_protocols.map(protocolTitle))],
    ["Curves in a hybrid", listed(policy.hybrid_curves)],
    ["RSA or DH in a hybrid", modulus ? `At least ${modulus} bits` : undefined],
    ["Allowed without a hybrid", listed(policy.hybrid_exempt)],
    ["Ciphers and hashes", listed(policy.symmetric_allowed)],
    ["Withdrawn", listed(policy.symmetric_withdrawn)],
    ...policy.milestones.map(({ date, what }): Fact => [day(date), what]),
  ];
}
