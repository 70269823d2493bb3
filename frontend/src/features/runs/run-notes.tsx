import { Button, Group, Text } from "@mantine/core";
import { useState } from "react";

import { useMayChange } from "@/api/identity";
import type { Run } from "@/api/types";
import { Failure } from "@/shared/components/query-view";
import { isActive } from "@/shared/lib/runs";

import { useDeleteRun } from "./api/change-run";
import { EditDialog } from "./components/edit-dialog";
import { Tags } from "./components/tags";

/** Under the title of a run's page. */
export function RunNotes({ run }: { run: Run }) {
  const remove = useDeleteRun(run.id);
  const [editing, setEditing] = useState(false);
  const mayChange = useMayChange(run);
  const described = run.notes !== "" || run.tags.length > 0;
  if (!mayChange && !described) return null;
  return (
    <>
      <Group component="section" aria-label="Notes" align="flex-start" gap="xs" mt={-8}>
        <div style={{ flex: "1 1 260px" }}>
          <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
            {run.notes}
          </Text>
          <Tags tags={run.tags} />
        </div>
        {mayChange && (
          <Button variant="subtle" size="compact-sm" onClick={() => setEditing(true)}>
            {described ? "Edit" : "Add"} notes and tags
          </Button>
        )}
        {mayChange && !isActive(run) && (
          <Button
            variant="subtle"
            size="compact-sm"
            loading={remove.isPending}
            onClick={() => remove.mutate()}
          >
            Delete
          </Button>
        )}
      </Group>
      {remove.error && <Failure title="The run was not deleted" error={remove.error} />}
      {editing && <EditDialog run={run} onClose={() => setEditing(false)} />}
    </>
  );
}
