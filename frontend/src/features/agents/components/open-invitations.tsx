import { Button, Text } from "@mantine/core";

import { DataTable, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { Failure } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { when } from "@/shared/lib/format";

import { useInvitations, useWithdraw, type Invitation } from "../api/invitations";
import { Labels } from "./labels";

export function OpenInvitations() {
  const invitations = useInvitations().data ?? [];
  const withdraw = useWithdraw();
  if (invitations.length === 0) return null;

  const columns: Column<Invitation>[] = [
    {
      key: "name",
      label: "Agent",
      render: ({ name }) => (
        <Text inherit fw={600}>
          {name}
        </Text>
      ),
    },
    { key: "labels", label: "Labels", render: ({ labels }) => <Labels labels={labels} /> },
    {
      key: "by",
      label: "Invited by",
      render: ({ created_by }) => created_by ?? <Missing reason="The server had no accounts." />,
    },
    { key: "expires", label: "Expires", render: ({ expires_at }) => when(expires_at) },
    {
      key: "actions",
      label: "Actions",
      numeric: true,
      render: ({ id }) => (
        <Button
          variant="default"
          size="compact-xs"
          loading={withdraw.isPending && withdraw.variables === id}
          onClick={() => withdraw.mutate(id)}
        >
          Withdraw
        </Button>
      ),
    },
  ];
  return (
    <Section
      title="Open invitations"
      description="To get the commands again, invite the same name: that replaces its invitation."
    >
      {withdraw.error && <Failure title="It was not withdrawn" error={withdraw.error} />}
      <DataTable
        label="Open invitations"
        columns={columns}
        items={invitations}
        keyOf={({ id }) => id}
      />
    </Section>
  );
}
