import { Anchor, Badge, Button, Group, Text } from "@mantine/core";
import { Link, useSearchParams } from "react-router";

import { CompareTabs } from "@/shared/components/compare-tabs";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { EmptyState } from "@/shared/components/empty-state";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { plural, when } from "@/shared/lib/format";
import { parseId } from "@/shared/lib/url-state";

import { savedPath, useSavedList, type SavedSummary } from "./api/saved";

const COLUMNS: Column<SavedSummary>[] = [
  {
    key: "title",
    label: "Comparison",
    render: ({ id, title, headline }) => (
      <div style={{ textWrap: "wrap", overflowWrap: "anywhere", minWidth: 240 }}>
        <Anchor component={Link} to={savedPath(id)} inherit fw={600}>
          {title}
        </Anchor>
        <Text fz={13} c="dimmed">
          {headline}
        </Text>
      </div>
    ),
  },
  {
    key: "when",
    label: "Saved",
    render: ({ created_at, created_by }) => (
      <>
        {when(created_at)}
        {created_by && <Detail>by {created_by}</Detail>}
      </>
    ),
  },
  {
    key: "runs",
    label: "From",
    render: ({ runs }) => {
      const gone = runs.filter(({ state }) => state !== "present").length;
      return (
        <>
          {plural(runs.length, "run")} {gone > 0 && <Badge color="orange">{gone} deleted</Badge>}
        </>
      );
    },
  },
];

export default function SavedListPage() {
  const [params] = useSearchParams();
  const offset = parseId(params.get("offset")) ?? 0;
  const link = (label: string, to: string) => (
    <Button component={Link} to={to} variant="default">
      {label}
    </Button>
  );
  return (
    <Page
      title="Saved comparisons"
      subtitle="Each shows its figures as they were when it was saved."
    >
      <CompareTabs current="/compare/saved" />
      <QueryView query={useSavedList(offset)} what="the saved comparisons">
        {({ saved, next_offset }) =>
          saved.length === 0 && offset === 0 ? (
            <EmptyState
              title="Nothing has been saved yet"
              description="Set up a comparison and choose Save. It gets a link that always shows the same figures, to cite or to share."
            >
              {link("Set up a comparison", "/compare")}
            </EmptyState>
          ) : (
            <>
              <Card>
                <DataTable
                  label="Saved comparisons"
                  columns={COLUMNS}
                  items={saved}
                  keyOf={({ id }) => id}
                />
              </Card>
              <Group justify="flex-end" gap="xs">
                {offset > 0 && link("Newest", "/compare/saved")}
                {next_offset && link("Older", `/compare/saved?offset=${next_offset}`)}
              </Group>
            </>
          )
        }
      </QueryView>
    </Page>
  );
}
