import { Button, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { useSharedEdit } from "@/shared/lib/shared-edit";

import { useMay } from "@/api/identity";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { errorAt } from "@/shared/components/form";
import { FormDialog } from "@/shared/components/form-dialog";
import { Missing } from "@/shared/components/hint";
import { QueryView } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { exact, plural } from "@/shared/lib/format";
import { reported } from "@/shared/lib/host-facts";

import { useMachines, useMergeMachine, useRenameMachine, type Machine } from "../api/machines";

const COLUMNS: Column<Machine>[] = [
  {
    key: "name",
    label: "Machine",
    render: ({ name, former_names }) => (
      <>
        <strong>{name}</strong>
        {former_names.length > 0 && <Detail>formerly {former_names.join(", ")}</Detail>}
      </>
    ),
  },
  {
    key: "hardware",
    label: "Hardware",
    render: ({ host }) =>
      [host?.board, host && reported(host.cpu), host && reported(host.architecture)]
        .filter(Boolean)
        .join(" · ") || <Missing reason="No agent or file has reported it." />,
  },
  { key: "agents", label: "Agents", render: ({ agents }) => agents.join(", ") || "none" },
  { key: "runs", label: "Runs", numeric: true, render: ({ runs }) => exact(runs) },
];

export function Machines() {
  const machines = useMachines();
  const isAdmin = useMay("admin");
  if (machines.data?.length === 0) return null;
  return (
    <Section
      title="Machines"
      description="Every result belongs to a machine, which is an agent's computer or one named in an import. If one computer is listed twice, an admin can merge the two."
    >
      <QueryView query={machines} what="the machines">
        {(all) => {
          const actions: Column<Machine> = {
            key: "actions",
            label: "Actions",
            render: (machine) => (
              <Actions machine={machine} others={all.filter(({ id }) => id !== machine.id)} />
            ),
          };
          const columns = isAdmin ? [...COLUMNS, actions] : COLUMNS;
          return (
            <DataTable label="Machines" columns={columns} items={all} keyOf={({ id }) => id} />
          );
        }}
      </QueryView>
    </Section>
  );
}

interface Props {
  machine: Machine;
  others: Machine[];
}

function Actions({ machine, others }: Props) {
  const [dialog, setDialog] = useState<"Rename" | "Merge" | null>(null);
  const shared = { machine, others, onClose: () => setDialog(null) };
  return (
    <Group gap={6} wrap="nowrap">
      {(["Rename", "Merge"] as const).map((action) => (
        <Button
          key={action}
          variant="default"
          size="xs"
          aria-label={`${action} ${machine.name}`}
          disabled={action === "Merge" && others.length === 0}
          onClick={() => setDialog(action)}
        >
          {action}
        </Button>
      ))}
      {dialog === "Rename" && <RenameDialog {...shared} />}
      {dialog === "Merge" && <MergeDialog {...shared} />}
    </Group>
  );
}

function RenameDialog({ machine, onClose }: Props & { onClose: () => void }) {
  const rename = useSharedEdit({
    opened: machine,
    labels: { name: "Name" },
    mutation: useRenameMachine(machine.id),
    body: (mine: Pick<Machine, "name">, { version }) => ({ ...mine, version }),
  });
  return (
    <FormDialog
      title={`Rename ${machine.name}`}
      action="Rename"
      mutation={rename}
      fields={["name"]}
      onClose={onClose}
      onSubmit={(field) => rename.save({ name: field("name") }, onClose)}
    >
      <TextInput
        name="name"
        label="Name"
        description="Imports and links that use the old name still reach this machine."
        defaultValue={rename.values.name}
        error={errorAt(rename.error, "name")}
        required
        data-autofocus
      />
    </FormDialog>
  );
}

function MergeDialog({ machine, others, onClose }: Props & { onClose: () => void }) {
  const merge = useMergeMachine(machine.id);
  const choices = others.map(({ id, name }) => ({ value: String(id), label: name }));
  return (
    <FormDialog
      title={`Merge ${machine.name} into another machine?`}
      action="Merge"
      destructive
      mutation={merge}
      onClose={onClose}
      onSubmit={(field) => merge.mutate(Number(field("into")), { onSuccess: onClose })}
    >
      <NativeSelect
        name="into"
        label="Merge into"
        data={[{ value: "", label: "Choose a machine" }, ...choices]}
        required
        data-autofocus
      />
      <Text size="sm">
        Its {plural(machine.runs, "run")} and any agents move there, and so do later imports that
        name {machine.name}. Nothing is deleted, but a merge cannot be undone, so merge only names
        of the same computer.
      </Text>
    </FormDialog>
  );
}
