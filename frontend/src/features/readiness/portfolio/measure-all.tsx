import { Button, Group, List, Paper, Spoiler, Stack, Text } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";

import { useMay } from "@/api/identity";
import { Failure } from "@/shared/components/query-view";
import { exact, plural, roughTime } from "@/shared/lib/format";

import { useMeasureAll } from "../api/changes";
import { READINESS, useMeasuringPlan } from "../api/queries";
import { RunProgress } from "../components/run-progress";
import { useTerms } from "../terms";

const NAMES_SHOWN = 3;

/** The runs that would give every system its prices, and what no run can. */
export function MeasureAll() {
  const [{ terms }, mayRun, queryClient] = [useTerms(), useMay("member"), useQueryClient()];
  const [plan, start] = [useMeasuringPlan(terms).data, useMeasureAll()];
  const active = plan?.active_runs ?? [];
  const left = active.length;
  // Each run that ends has brought new prices.
  useEffect(
    () => () =>
      void (left && queryClient.invalidateQueries({ queryKey: [READINESS, "portfolio"] })),
    [left, queryClient],
  );
  if (!plan || plan.runs.length + plan.unmeasurable.length + left === 0) return null;
  const { runs, systems, seconds, unmeasurable } = plan;
  return (
    <Paper p="md" bg="var(--tint)" component="section" aria-label="Costs not yet measured">
      <Stack gap="xs">
        {left > 0 ? (
          <div>
            <Text fw={600}>
              Measuring, with {plural(left, "run")} left. The plan is updated as each run ends.
            </Text>
            {active.slice(0, NAMES_SHOWN).map((id) => (
              <RunProgress key={id} id={id} />
            ))}
          </div>
        ) : (
          runs.length > 0 && (
            <>
              <Group justify="space-between" gap="xs">
                <Text flex="1 1 300px">
                  <strong>
                    The costs of {plural(systems, "system")} are not fully measured yet.
                  </strong>{" "}
                  Measuring them takes {plural(runs.length, "run")} and about {roughTime(seconds)}.
                </Text>
                {mayRun && (
                  <Button loading={start.isPending} onClick={() => start.mutate(terms)}>
                    Measure all
                  </Button>
                )}
              </Group>
              <Spoiler
                maxHeight={0}
                showLabel="Show the runs"
                hideLabel="Hide the runs"
                styles={{ control: { fontSize: "var(--mantine-font-size-sm)" } }}
              >
                <List size="sm" spacing={2}>
                  {runs.map((run) => (
                    <List.Item key={run.description}>
                      {run.description} About {roughTime(run.seconds)}.
                    </List.Item>
                  ))}
                </List>
              </Spoiler>
            </>
          )
        )}
        {start.error && <Failure title="The runs were not started" error={start.error} />}
        {unmeasurable.length > 0 && (
          <div>
            <Text size="sm" fw={600}>
              What cannot be measured
            </Text>
            <List size="sm" spacing={2} style={{ overflowWrap: "anywhere" }}>
              {unmeasurable.map(({ reason, systems: names }) => (
                <List.Item key={reason}>
                  {names.slice(0, NAMES_SHOWN).join(", ")}
                  {names.length > NAMES_SHOWN &&
                    ` and ${exact(names.length - NAMES_SHOWN)} more`}: {reason}
                </List.Item>
              ))}
            </List>
          </div>
        )}
      </Stack>
    </Paper>
  );
}
