import { Alert, Button, Group, List, Title } from "@mantine/core";
import { Fragment } from "react";
import { Link } from "react-router";

import { useMeasurements } from "@/api/get-measurements";
import type { Measurement, Run } from "@/api/types";
import { ProvisionalBadge } from "@/shared/components/marks";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { capitalised } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { isActive } from "@/shared/lib/runs";
import type { ResultsProps } from "@/shared/lib/workloads";

import { useSummaries } from "./api/get-summaries";
import { Finding } from "./components/finding";
import { JobResults } from "./components/job-results";

const MOST_ERRORS_SHOWN = 8;

/** Whole rows wait until the run ends: sending hundreds of them would load the measured cores. */
export default function PolymulResults({ run }: ResultsProps<"polymul">) {
  return isActive(run) ? <Jobs run={run} measurements={[]} /> : <Ended run={run} />;
}

function Ended({ run }: ResultsProps<"polymul">) {
  useSummaries(run); // Fetched alongside the rows, and not after them.
  return (
    <QueryView query={useMeasurements(run)} what="the measurements">
      {(measurements) => <Jobs run={run} measurements={measurements} />}
    </QueryView>
  );
}

function Jobs(props: { run: Run<"polymul">; measurements: Measurement<"polymul">[] }) {
  const { run, measurements } = props;
  return (
    <QueryView query={useSummaries(run)} what="the results">
      {(summaries) =>
        summaries.map((summary) => {
          const own = measurements.filter(({ job_id }) => job_id === summary.job_id);
          const provisional = isActive(run) || own.some((each) => each.provisional);
          return (
            <Fragment key={summary.job_id}>
              {summaries.length > 1 && (
                <Title order={2} fz={20}>
                  On {summary.agent}
                </Title>
              )}
              {summary.headline && (
                <Card aria-label="Answer">
                  <Finding summary={summary} />
                  <Group mt="md">
                    {provisional ? (
                      <ProvisionalBadge />
                    ) : (
                      summary.agent && <Button
                        component={Link}
                        to={`/orchestrator?${new URLSearchParams({ agent: summary.agent })}`}
                        variant="default"
                      >
                        See the orchestrator's rules
                      </Button>
                    )}
                  </Group>
                </Card>
              )}
              <Unmeasured measurements={own} />
              <JobResults contests={summary.contests} rows={own} />
            </Fragment>
          );
        })
      }
    </QueryView>
  );
}

function Unmeasured({ measurements }: { measurements: Measurement<"polymul">[] }) {
  const errors = distinct(measurements.flatMap(({ row }) => row.error ?? []));
  if (errors.length === 0) return null;
  const failed = measurements.some(({ row }) => row.status === "failed");
  return (
    <Alert color={failed ? "red" : "gray"} title="Not measured">
      <List size="sm">
        {errors.slice(0, MOST_ERRORS_SHOWN).map((error) => (
          <List.Item key={error}>{capitalised(error)}</List.Item>
        ))}
      </List>
      {errors.length > MOST_ERRORS_SHOWN &&
        `And ${errors.length - MOST_ERRORS_SHOWN} more, which the JSON lists.`}
    </Alert>
  );
}
