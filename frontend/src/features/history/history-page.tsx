import { Button, Group, List } from "@mantine/core";
import { Link } from "react-router";

import { CompareTabs } from "@/shared/components/compare-tabs";
import { EmptyState } from "@/shared/components/empty-state";
import { FirstRunButton } from "@/shared/components/first-run-button";
import { Headline } from "@/shared/components/headline";
import { Page } from "@/shared/components/page";
import { Loading, QueryView } from "@/shared/components/query-view";
import { Card, Section } from "@/shared/components/section";
import { capitalised } from "@/shared/lib/format";
import { OPERATION_LABELS } from "@/shared/lib/labels";
import { distinct } from "@/shared/lib/lists";
import { useUrlState, withParams } from "@/shared/lib/url-state";

import {
  useHistory,
  useMeasuringMachines,
  useSubjects,
  type History,
  type Subject,
} from "./api/get-history";
import { BuildsTable, type RatioView } from "./components/builds-table";
import { Controls } from "./components/controls";
import { HistoryChart } from "./components/history-chart";

const USUAL_ALGORITHM = "ML-KEM-768";

export function HistoryPage({ RatioCell }: { RatioCell: RatioView }) {
  const machines = useMeasuringMachines();
  return (
    <Page
      title="History"
      subtitle="One algorithm on one machine, from one library build to the next."
    >
      <CompareTabs current="/compare/history" />
      <QueryView query={useSubjects()} what="what has been measured">
        {(subjects) =>
          machines.isPending ? (
            <Loading />
          ) : subjects.length > 0 ? (
            <Chosen subjects={subjects} measuring={machines.data ?? []} RatioCell={RatioCell} />
          ) : (
            <EmptyState
              title="Nothing has been measured yet"
              description="Run the same algorithms before and after a library upgrade, and this page says what changed."
            >
              <FirstRunButton />
            </EmptyState>
          )
        }
      </QueryView>
    </Page>
  );
}

interface ChosenProps {
  subjects: Subject[];
  measuring: string[];
  RatioCell: RatioView;
}

function Chosen({ subjects, measuring, RatioCell }: ChosenProps) {
  const [params] = useUrlState();
  const wanted = params.get("algorithm") ?? USUAL_ALGORITHM;
  const candidates = subjects.filter((each) => each.algorithm === wanted);
  // A machine with an agent gains runs, while an import is often a single point.
  const fallback =
    candidates.find((each) => measuring.includes(each.machine)) ?? candidates[0] ?? subjects[0]!;
  const algorithm = params.get("algorithm") ?? fallback.algorithm;
  const machine = params.get("machine") ?? fallback.machine;
  const statistic = params.get("statistic") === "mean" ? "mean" : "median";
  const until = params.get("until");
  const implementation = params.getAll("implementation");
  const query = useHistory({ algorithm, machine, statistic, implementation, until });
  const earlier = query.data?.earlier;
  const link = (label: string, moment: string | null) => (
    <Button component={Link} to={`?${withParams(params, { until: moment })}`} variant="default">
      {label}
    </Button>
  );
  return (
    <>
      <Controls
        {...{ subjects, algorithm, machine }}
        statistic={query.data?.statistic ?? statistic}
      />
      <QueryView query={query} what="the history">
        {(history) => <Findings history={history} RatioCell={RatioCell} />}
      </QueryView>
      <Group justify="flex-end" gap="xs">
        {until && link("Newest runs", null)}
        {earlier && earlier !== until && link("Earlier runs", earlier)}
      </Group>
    </>
  );
}

function Findings({ history, RatioCell }: { history: History; RatioCell: RatioView }) {
  const { algorithm, machine, headline, caveats, lines } = history;
  const quantity = `${capitalised(history.statistic)} time`;
  return (
    <>
      <Card aria-label="Answer">
        <Headline>{headline ?? `There are no such times for ${algorithm} on ${machine}.`}</Headline>
        <List size="sm" c="dimmed" mt="xs" spacing={2}>
          {caveats.map((caveat) => (
            <List.Item key={caveat}>{caveat}</List.Item>
          ))}
          {lines.some(({ stretches }) => stretches.length > 1) && (
            <List.Item>
              Builds ran at different times, so a change of the machine can pass for one of the
              library. <code>pqlab gate</code> alternates two builds and settles it.
            </List.Item>
          )}
        </List>
      </Card>
      {distinct(lines.map((line) => line.operation)).map((operation) => {
        const title = OPERATION_LABELS[operation];
        const shown = lines.filter((line) => line.operation === operation);
        return (
          <Section
            key={operation}
            title={title}
            description={`${algorithm} on ${machine}. A dot is a run, a level line is a build, and an upright bar is a significant change.`}
          >
            <HistoryChart lines={shown} all={lines} quantity={quantity} />
            <BuildsTable label={`${title} by build`} lines={shown} {...{ quantity, RatioCell }} />
          </Section>
        );
      })}
    </>
  );
}
