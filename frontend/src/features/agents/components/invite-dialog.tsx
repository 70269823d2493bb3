import { NativeSelect, TextInput } from "@mantine/core";

import { errorAt } from "@/shared/components/form";
import { FormDialog } from "@/shared/components/form-dialog";

import { useInvite, type IssuedInvitation } from "../api/invitations";
import { parseLabels } from "../wording";
import { LabelsInput } from "./labels";

const MINUTES = [
  { value: "15", label: "15 minutes" },
  { value: "60", label: "1 hour" },
  { value: "1440", label: "1 day" },
  { value: "10080", label: "7 days" },
];

interface Props {
  onIssued: (invitation: IssuedInvitation) => void;
  onClose: () => void;
}

export function InviteDialog({ onIssued, onClose }: Props) {
  const invite = useInvite();
  return (
    <FormDialog
      title="Invite an agent"
      action="Get the commands"
      mutation={invite}
      fields={["name", "labels"]}
      onClose={onClose}
      onSubmit={(field) =>
        invite.mutate(
          {
            name: field("name"),
            labels: parseLabels(field("labels")),
            minutes: Number(field("minutes")),
          },
          { onSuccess: onIssued },
        )
      }
    >
      <TextInput
        name="name"
        label="Name"
        description="Its results appear under this name. Use letters, digits, dots and dashes."
        placeholder="pi-5"
        autoComplete="off"
        autoCapitalize="none"
        error={errorAt(invite.error, "name")}
        required
        withAsterisk={false}
        data-autofocus
      />
      <LabelsInput error={errorAt(invite.error, "labels")} />
      <NativeSelect name="minutes" label="Expires after" data={MINUTES} defaultValue="60" />
    </FormDialog>
  );
}
