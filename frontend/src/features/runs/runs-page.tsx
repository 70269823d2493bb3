import { Button, Group, Text } from "@mantine/core";
import { Link, useSearchParams } from "react-router";

import { useMay } from "@/api/identity";
import { EmptyState } from "@/shared/components/empty-state";
import { FirstRunButton } from "@/shared/components/first-run-button";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { parseId } from "@/shared/lib/url-state";

import { useRuns } from "./api/get-runs";
import { RunsTable } from "./components/runs-table";

export function RunsPage() {
  const [params] = useSearchParams();
  const before = parseId(params.get("before"));
  const query = useRuns(before);
  const newRun = useMay("member") && Boolean(query.data?.runs.length) && (
    <Button component={Link} to="/runs/new">
      New run
    </Button>
  );

  return (
    <Page title="Runs" actions={newRun}>
      <QueryView query={query} what="the runs">
        {({ runs, next_before }) =>
          runs.length === 0 && before === undefined ? (
            <EmptyState
              title="What will post-quantum cryptography cost you?"
              description="pqlab times post-quantum algorithms on your hardware, beside the classical ones that they replace."
            >
              <FirstRunButton />
            </EmptyState>
          ) : (
            <>
              <Card>
                {runs.length > 0 ? (
                  <RunsTable runs={runs} />
                ) : (
                  <Text c="dimmed">There are no older runs.</Text>
                )}
              </Card>
              <Group justify="flex-end" gap="xs">
                {before && (
                  <Button component={Link} to="/" variant="default">
                    Newest runs
                  </Button>
                )}
                {next_before && (
                  <Button component={Link} to={`/?before=${next_before}`} variant="default">
                    Older runs
                  </Button>
                )}
              </Group>
            </>
          )
        }
      </QueryView>
    </Page>
  );
}
