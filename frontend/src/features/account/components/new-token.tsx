import { Button, NativeSelect, Stack, Text, TextInput } from "@mantine/core";

import { useAgents } from "@/api/get-agents";
import { allows, ROLES, useIdentityQuery, useMay } from "@/api/identity";
import { Copyable } from "@/shared/components/copyable";
import { errorAt } from "@/shared/components/form";
import { FormDialog } from "@/shared/components/form-dialog";
import { Caution } from "@/shared/components/notes";
import { WithCode } from "@/shared/components/with-code";
import { roleChoices } from "@/shared/lib/roles";
import { defaultAgents } from "@/shared/lib/runs";
import { oneOf } from "@/shared/lib/url-state";

import { useCreateToken, type IssuedToken } from "../api/tokens";
import { tokenExample } from "../token-example";

const LIFETIMES = [
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
  { value: "90", label: "90 days" },
  { value: "365", label: "1 year" },
];

export function NewTokenDialog({
  onIssued,
  onClose,
}: {
  onIssued: (token: IssuedToken) => void;
  onClose: () => void;
}) {
  const identity = useIdentityQuery().data;
  const usualRole = useMay("member") ? "member" : "viewer";
  const create = useCreateToken();
  return (
    <FormDialog
      title="New API token"
      action="Create the token"
      mutation={create}
      fields={["name"]}
      onClose={onClose}
      onSubmit={(field) =>
        create.mutate(
          { name: field("name"), role: oneOf(field("role"), ROLES), days: Number(field("days")) },
          { onSuccess: onIssued },
        )
      }
    >
      <TextInput
        name="name"
        label="Name"
        description="Name what will use the token, such as nightly CI."
        error={errorAt(create.error, "name")}
        autoComplete="off"
        required
        withAsterisk={false}
        data-autofocus
      />
      <NativeSelect
        name="role"
        label="Acts as"
        data={roleChoices(ROLES.filter((role) => allows(identity, role)))}
        defaultValue={usualRole}
      />
      <NativeSelect name="days" label="Expires after" data={LIFETIMES} defaultValue="365" />
    </FormDialog>
  );
}

export function ShownOnce({ token, onDone }: { token: IssuedToken; onDone: () => void }) {
  const { origin, protocol } = window.location;
  const [agent] = defaultAgents(useAgents().data ?? []);
  return (
    <Stack gap="sm" mb="lg">
      <Caution>
        Copy the token <strong>{token.name}</strong> now. It is not shown again.
      </Caution>
      <Copyable title="The token" text={token.token} />
      <Copyable title="Use it from a script" text={tokenExample(token, origin, agent)} />
      {protocol === "https:" && (
        <Text size="sm" c="dimmed">
          <WithCode>
            If the server has a private CA, give its PEM file to pqlab as `PQLAB_CA_FILE`, or to
            curl with `--cacert`.
          </WithCode>
        </Text>
      )}
      <Button variant="default" size="xs" mr="auto" onClick={onDone}>
        I have copied it
      </Button>
    </Stack>
  );
}
