import { Button, Group, Text } from "@mantine/core";
import { Link, useSearchParams } from "react-router";

import { DataTable, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { parseId } from "@/shared/lib/url-state";

import { useAudit, type AuditEvent } from "./api/get-audit";
import { actionName, whoActed } from "./audit-wording";

const TO_THE_SECOND = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
});

const COLUMNS: Column<AuditEvent>[] = [
  { key: "when", label: "When", render: ({ at }) => TO_THE_SECOND.format(new Date(at)) },
  { key: "action", label: "Action", render: ({ action }) => actionName(action) },
  {
    key: "who",
    label: "Who",
    render: (event) => (
      <Text inherit fw={event.actor ? 600 : undefined} c={event.actor ? undefined : "dimmed"}>
        {whoActed(event)}
      </Text>
    ),
  },
  {
    key: "subject",
    label: "Subject",
    render: ({ subject }) => (
      <Text inherit miw={180} style={{ whiteSpace: "normal", overflowWrap: "anywhere" }}>
        {subject}
      </Text>
    ),
  },
  {
    key: "address",
    label: "From",
    render: ({ address }) => address ?? <Missing reason="It did not come over the network." />,
  },
];

export default function AuditPage() {
  const [params] = useSearchParams();
  const before = parseId(params.get("before"));
  return (
    <Page title="Audit trail" subtitle="Who signed in and what they changed, newest first.">
      <QueryView query={useAudit(before)} what="the audit trail">
        {({ events, next_before }) => (
          <>
            <Card>
              {events.length > 0 ? (
                <DataTable
                  label="Audit trail"
                  columns={COLUMNS}
                  items={events}
                  keyOf={({ id }) => id}
                  toneOf={({ action }) => (action === "session.refused" ? "failed" : undefined)}
                />
              ) : (
                <Text c="dimmed">
                  {before ? "There are no older events." : "Nothing has been recorded yet."}
                </Text>
              )}
            </Card>
            <Group justify="flex-end" gap="xs">
              {before && (
                <Button component={Link} to="/admin/audit" variant="default">
                  Newest events
                </Button>
              )}
              {next_before && (
                <Button component={Link} to={`?before=${next_before}`} variant="default">
                  Older events
                </Button>
              )}
            </Group>
          </>
        )}
      </QueryView>
    </Page>
  );
}
