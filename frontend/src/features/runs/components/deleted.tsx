import { Alert, Button, Group, Text } from "@mantine/core";
import { useState } from "react";
import { useLocation, useNavigate } from "react-router";

import { useMayChange } from "@/api/identity";
import type { Run } from "@/api/types";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { FormDialog } from "@/shared/components/form-dialog";
import { Failure } from "@/shared/components/query-view";
import { SpecSummary } from "@/shared/components/spec-summary";
import { when } from "@/shared/lib/format";

import { usePurgeRun, useRestoreRun } from "../api/change-run";

export function UndoNotice() {
  const deleted = (useLocation().state as { deleted?: Run } | null)?.deleted;
  return deleted && <Undo key={deleted.id} run={deleted} />;
}

function Undo({ run }: { run: Run }) {
  const restore = useRestoreRun(run.id);
  const [navigate, { search }] = [useNavigate(), useLocation()];
  const close = () => void navigate({ search }, { replace: true });
  if (restore.error) return <Failure title="The run was not restored" error={restore.error} />;
  return (
    <Alert role="status" color="gray" withCloseButton closeButtonLabel="Dismiss" onClose={close}>
      <Group gap="sm" style={{ overflowWrap: "anywhere" }}>
        Run {run.id}, “{run.title}”, is deleted. It can be restored until{" "}
        {run.deleted && when(run.deleted.purge_at)}.
        <Button
          size="compact-sm"
          loading={restore.isPending}
          onClick={() => restore.mutate(undefined, { onSuccess: close })}
        >
          Undo
        </Button>
      </Group>
    </Alert>
  );
}

const COLUMNS: Column<Run>[] = [
  {
    key: "title",
    label: "Run",
    render: (run) => (
      <>
        <Text inherit fw={600} maw="min(420px, 48vw)" truncate>
          {run.title}
        </Text>
        <Detail>
          Run {run.id} · <SpecSummary run={run} />
        </Detail>
      </>
    ),
  },
  {
    key: "deleted",
    label: "Deleted",
    render: ({ deleted }) => (
      <>
        {deleted && when(deleted.at)}
        {deleted?.by && <Detail>by {deleted.by}</Detail>}
      </>
    ),
  },
  {
    key: "purge",
    label: "Restorable until",
    render: (run) => run.deleted && when(run.deleted.purge_at),
  },
  { key: "actions", label: "Actions", numeric: true, render: (run) => <Actions run={run} /> },
];

export function DeletedTable({ runs }: { runs: Run[] }) {
  return <DataTable label="Deleted runs" columns={COLUMNS} items={runs} keyOf={(run) => run.id} />;
}

function Actions({ run }: { run: Run }) {
  const [restore, purge] = [useRestoreRun(run.id), usePurgeRun(run.id)];
  const [asking, setAsking] = useState(false);
  if (!useMayChange(run)) return <Detail>For its owner or an admin</Detail>;
  return (
    <>
      <Group gap="xs" justify="flex-end" wrap="nowrap">
        <Button size="xs" loading={restore.isPending} onClick={() => restore.mutate()}>
          Restore
        </Button>
        <Button size="xs" variant="default" onClick={() => setAsking(true)}>
          Delete for good
        </Button>
      </Group>
      {restore.error && (
        <div style={{ textWrap: "wrap", marginTop: 8 }}>
          <Failure title="The run was not restored" error={restore.error} />
        </div>
      )}
      {asking && (
        <FormDialog
          title={`Delete run ${run.id} for good?`}
          action="Delete for good"
          destructive
          mutation={purge}
          onSubmit={() => purge.mutate()}
          onClose={() => setAsking(false)}
        >
          <Text size="sm">
            Its results, samples and notes cannot be brought back. Saved comparisons keep the
            figures that they show.
          </Text>
        </FormDialog>
      )}
    </>
  );
}
