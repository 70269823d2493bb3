import { Alert, Anchor, Autocomplete, Button, Group, Stack } from "@mantine/core";
import { useState, type FormEvent } from "react";
import { Link, useNavigate } from "react-router";

import { Failure } from "@/shared/components/query-view";
import { plural } from "@/shared/lib/format";

import { useImport, type Preview } from "../api/imports";

export function Confirmation({ file, preview }: { file: File; preview: Preview }) {
  const [machine, setMachine] = useState(preview.suggested_machine ?? "");
  const [unnamed, setUnnamed] = useState(false);
  const store = useImport(file);
  const navigate = useNavigate();
  const { already, machines, rows } = preview;

  if (already)
    return (
      <Alert color="gray" title="The archive already has these results">
        They are in{" "}
        <Anchor component={Link} to={`/runs/${already.run_id}`} inherit>
          run {already.run_id}
        </Anchor>
        , for the machine {already.machine}, so there is nothing to add.
      </Alert>
    );

  function submit(event: FormEvent) {
    event.preventDefault();
    setUnnamed(!machine.trim());
    if (machine.trim())
      store.mutate(machine, { onSuccess: ({ run_id }) => void navigate(`/runs/${run_id}`) });
  }
  return (
    <Stack component="form" gap="sm" onSubmit={submit}>
      <Autocomplete
        label="Machine"
        description="Name the computer that these results were measured on, or choose one that pqlab already knows."
        placeholder="raspberry-pi-4"
        data={machines}
        value={machine}
        onChange={setMachine}
        maxLength={100}
        maw={520}
        error={unnamed && !machine.trim() && "Name the machine."}
      />
      <Group>
        <Button type="submit" loading={store.isPending}>
          Import {plural(rows.length, "row")}
        </Button>
      </Group>
      {store.error && <Failure title="Nothing was imported" error={store.error} />}
    </Stack>
  );
}
