import { Button, Group, Text } from "@mantine/core";
import { useState } from "react";
import { Link, useLocation, useNavigationType } from "react-router";

import { useMay } from "@/api/identity";
import { useSubmitFirstRuns } from "@/api/submit-first-runs";
import { EmptyState } from "@/shared/components/empty-state";
import { FirstRunButton } from "@/shared/components/first-run-button";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { exact } from "@/shared/lib/format";
import { useUrlState, withParams, type ParamChanges } from "@/shared/lib/url-state";

import { useRunFilters, useRuns } from "./api/get-runs";
import { DeletedTable, UndoNotice } from "./components/deleted";
import { Filters } from "./components/filters";
import { RunsTable } from "./components/runs-table";
import { isFiltered, NO_FILTERS, readQuery } from "./query";

export default function RunsPage() {
  const [params] = useUrlState();
  const wanted = readQuery(params);
  const query = useRuns(wanted);
  const first = useSubmitFirstRuns();
  const deletedRuns = useRunFilters().data?.deleted ?? 0;
  const [mayAdd, filtered, visit] = [useMay("member"), isFiltered(params), useVisitKey()];
  const whole = !filtered && !wanted.deleted && !wanted.before && !query.isPlaceholderData;
  const empty = whole && query.data?.runs.length === 0;
  const Table = query.data?.runs[0]?.deleted ? DeletedTable : RunsTable;
  const link = (label: string, to: string) => (
    <Button component={Link} to={to} variant="default">
      {label}
    </Button>
  );
  const here = (changes: ParamChanges) => `/runs?${withParams(params, changes)}`;

  const actions = wanted.deleted ? (
    link("Back to the runs", "/runs")
  ) : (
    <>
      {deletedRuns > 0 && link(`Deleted (${exact(deletedRuns)})`, "/runs?deleted=true")}
      {mayAdd && link("Import", "/import")}
      {mayAdd && query.data && !empty && (
        <Button component={Link} to="/runs/new">
          New run
        </Button>
      )}
    </>
  );
  return (
    <Page
      title={wanted.deleted ? "Deleted runs" : "Runs"}
      subtitle={
        wanted.deleted &&
        "Deleted runs are left out of all figures. Restoring one brings back all of its results."
      }
      actions={actions}
    >
      <UndoNotice />
      {!empty && !wanted.deleted && (query.data || filtered) && <Filters key={visit} />}
      <QueryView query={query} what="the runs" recovery={link("Clear the filters", "/runs")}>
        {({ runs, next_before }) =>
          empty ? (
            <EmptyState title="There are no runs yet">
              <FirstRunButton submit={first} />
            </EmptyState>
          ) : (
            <>
              <Card>
                {runs.length > 0 ? (
                  <Table runs={runs} />
                ) : (
                  <Text c="dimmed">
                    {filtered
                      ? "No run matches these filters."
                      : `There are no ${wanted.before ? "older " : ""}${wanted.deleted ? "deleted " : ""}runs.`}
                  </Text>
                )}
              </Card>
              <Group justify="flex-end" gap="xs">
                {filtered && link("Clear the filters", here(NO_FILTERS))}
                {wanted.before && link("Newest runs", here({ before: null }))}
                {next_before && link("Older runs", here({ before: next_before }))}
              </Group>
            </>
          )
        }
      </QueryView>
    </Page>
  );
}

/** Changes when a link or Back is followed, but not when a filter rewrites the address. */
function useVisitKey(): string {
  const [{ key }, how] = [useLocation(), useNavigationType()];
  const [visit, setVisit] = useState(key);
  if (how !== "REPLACE" && visit !== key) setVisit(key);
  return visit;
}
