import { Button, Group, Title } from "@mantine/core";
import { Fragment } from "react";
import { Link } from "react-router";

import { useMeasurements } from "@/api/get-measurements";
import { useMay } from "@/api/identity";
import type { Run } from "@/api/types";
import { NotMeasured } from "@/shared/components/measurement-parts";
import { QueryView } from "@/shared/components/query-view";
import { Card, Section } from "@/shared/components/section";
import { exact } from "@/shared/lib/format";
import { withParams } from "@/shared/lib/url-state";
import type { ResultsProps } from "@/shared/lib/workloads";
import { placementOf, placementParams } from "@/shared/run-form/placement";

import { OutcomeChart } from "./components/outcome-chart";
import { OutcomeTable } from "./components/outcome-table";
import { Verdict } from "./components/verdict";
import type { ShorRow } from "./types";

export default function ShorResults({ run }: ResultsProps<"shor">) {
  return (
    <QueryView query={useMeasurements(run)} what="the outcomes">
      {(measurements) =>
        measurements.map(({ id, machine, row }) => (
          <Fragment key={id}>
            {run.jobs.length > 1 && (
              <Title order={2} fz={20}>
                On {machine}
              </Title>
            )}
            {row.status === "ok" ? <Outcomes run={run} row={row} /> : <NotMeasured row={row} />}
          </Fragment>
        ))
      }
    </QueryView>
  );
}

function Outcomes({ run, row }: { run: Run<"shor">; row: ShorRow }) {
  const { n, shots, counting_qubits, form } = run.spec;
  const mayRun = useMay("member");
  const otherBase = withParams(new URLSearchParams({ workload: "shor" }), {
    n,
    a: row.suggested_base,
    shots,
    counting_qubits,
    form,
    ...placementParams(placementOf(run)),
  });
  return (
    <>
      <Card aria-label="Answer">
        <Verdict row={row} />
        <Group gap="xs" mt="md">
          {mayRun && row.suggested_base && (
            <Button component={Link} to={`/runs/new?${otherBase}`}>
              Try a = {row.suggested_base}
            </Button>
          )}
          <Button component={Link} to="/quantum/resources" variant="default">
            What RSA-2048 would take
          </Button>
        </Group>
      </Card>
      <Section
        title="What the circuit measured"
        description={`The values gather near multiples of ${exact(2 ** row.counting_qubits)} / ${row.period}, which reveals the period.`}
      >
        <OutcomeChart row={row} />
      </Section>
      <Section
        title="From value to factors"
        description="These are the values that were measured most often."
      >
        <OutcomeTable row={row} />
      </Section>
    </>
  );
}
