import { ActionIcon, Menu, Text } from "@mantine/core";
import { useState } from "react";

import { useMayChange } from "@/api/identity";
import type { Run } from "@/api/types";
import { capitalised } from "@/shared/lib/format";
import { isActive } from "@/shared/lib/runs";

import { useDeleteRun, useRerun } from "../api/change-run";
import { EditDialog } from "./edit-dialog";

export function RunMenu({ run }: { run: Run }) {
  const [again, remove] = [useRerun(run.id), useDeleteRun(run.id)];
  const [editing, setEditing] = useState(false);
  const mayChange = useMayChange(run);
  const error = again.error ?? remove.error;
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon
            variant="default"
            aria-label={`Actions for run ${run.id}`}
            loading={again.isPending || remove.isPending}
          >
            ⋯
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item disabled={run.jobs.some((job) => job.imported)} onClick={() => again.mutate()}>
            Run again
          </Menu.Item>
          <Menu.Item disabled={!mayChange} onClick={() => setEditing(true)}>
            Notes and tags
          </Menu.Item>
          <Menu.Item disabled={!mayChange || isActive(run)} onClick={() => remove.mutate()}>
            Delete
          </Menu.Item>
          {!mayChange && <Menu.Label>Only its owner or an admin may change it.</Menu.Label>}
        </Menu.Dropdown>
      </Menu>
      {error && (
        <Text
          role="alert"
          fz={12}
          w={180}
          c="var(--mantine-color-error)"
          style={{ textWrap: "wrap" }}
        >
          {capitalised(error.message)}
        </Text>
      )}
      {editing && <EditDialog run={run} onClose={() => setEditing(false)} />}
    </>
  );
}
