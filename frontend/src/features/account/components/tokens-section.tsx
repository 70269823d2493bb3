import { Button, Text } from "@mantine/core";
import { useState } from "react";

import { DataTable, type Column } from "@/shared/components/data-table";
import { FormDialog } from "@/shared/components/form-dialog";
import { QueryView } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { capitalised, when } from "@/shared/lib/format";

import { useDeleteToken, useTokens, type IssuedToken, type Token } from "../api/tokens";
import { NewTokenDialog, ShownOnce } from "./new-token";

export function TokensSection() {
  const query = useTokens();
  const [making, setMaking] = useState(false);
  const [issued, setIssued] = useState<IssuedToken | null>(null);
  const [deleting, setDeleting] = useState<Token | null>(null);

  const columns: Column<Token>[] = [
    {
      key: "name",
      label: "Name",
      render: ({ name }) => (
        <Text inherit fw={600} maw={360} truncate>
          {name}
        </Text>
      ),
    },
    { key: "role", label: "Acts as", render: ({ role }) => capitalised(role) },
    { key: "made", label: "Made", render: ({ created_at }) => when(created_at) },
    {
      key: "used",
      label: "Last used",
      render: ({ last_used_at }) => (last_used_at ? when(last_used_at) : "Never"),
    },
    {
      key: "expires",
      label: "Expires",
      render: ({ expires_at }) =>
        Date.parse(expires_at) < query.dataUpdatedAt ? (
          <Text inherit c="var(--caution)">
            Expired
          </Text>
        ) : (
          when(expires_at)
        ),
    },
    {
      key: "actions",
      label: "Actions",
      numeric: true,
      render: (token) => (
        <Button
          variant="default"
          size="compact-xs"
          aria-label={`Delete ${token.name}`}
          onClick={() => setDeleting(token)}
        >
          Delete
        </Button>
      ),
    },
  ];

  return (
    <Section
      title="API tokens"
      description="A token lets a script or CI act as you."
      actions={<Button onClick={() => setMaking(true)}>New token</Button>}
    >
      {issued && <ShownOnce token={issued} onDone={() => setIssued(null)} />}
      <QueryView query={query} what="your tokens">
        {(tokens) =>
          tokens.length > 0 ? (
            <DataTable label="API tokens" columns={columns} items={tokens} keyOf={({ id }) => id} />
          ) : (
            <Text size="sm" c="dimmed">
              You have none.
            </Text>
          )
        }
      </QueryView>
      {making && (
        <NewTokenDialog
          onClose={() => setMaking(false)}
          onIssued={(token) => {
            setIssued(token);
            setMaking(false);
          }}
        />
      )}
      {deleting && (
        <DeleteDialog
          token={deleting}
          onClose={() => setDeleting(null)}
          onDeleted={() => {
            if (issued?.id === deleting.id) setIssued(null);
            setDeleting(null);
          }}
        />
      )}
    </Section>
  );
}

function DeleteDialog({
  token,
  onDeleted,
  onClose,
}: {
  token: Token;
  onDeleted: () => void;
  onClose: () => void;
}) {
  const remove = useDeleteToken();
  return (
    <FormDialog
      title={`Delete ${token.name}?`}
      action="Delete"
      destructive
      mutation={remove}
      onClose={onClose}
      onSubmit={() => remove.mutate(token.id, { onSuccess: onDeleted })}
    >
      <Text size="sm">Whatever uses this token is refused from now on.</Text>
    </FormDialog>
  );
}
