import { Button, Group, List } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Link } from "react-router";

import { Headline } from "@/shared/components/headline";
import { QueryView } from "@/shared/components/query-view";
import { Card, Section } from "@/shared/components/section";
import { HANDSHAKE_LABELS, STATISTIC_LABELS } from "@/shared/lib/handshake-measures";
import { OPERATION_LABELS } from "@/shared/lib/labels";
import { distinct } from "@/shared/lib/lists";
import { useUrlState, withParams } from "@/shared/lib/url-state";

import type { History } from "../api/get-history";
import { BuildsTable, type RatioView } from "./builds-table";
import { HistoryChart } from "./history-chart";

const TITLES = { ...OPERATION_LABELS, ...HANDSHAKE_LABELS };

/** A history as it loads, with the way to its earlier runs. */
export function Findings(props: { query: UseQueryResult<History>; RatioCell: RatioView }) {
  const [params] = useUrlState();
  const [until, earlier] = [params.get("until"), props.query.data?.earlier];
  const link = (label: string, moment: string | null) => (
    <Button component={Link} to={`?${withParams(params, { until: moment })}`} variant="default">
      {label}
    </Button>
  );
  return (
    <>
      <QueryView query={props.query} what="the history">
        {(history) => <Loaded history={history} RatioCell={props.RatioCell} />}
      </QueryView>
      <Group justify="flex-end" gap="xs">
        {until && link("Newest runs", null)}
        {earlier && earlier !== until && link("Earlier runs", earlier)}
      </Group>
    </>
  );
}

function Loaded({ history, RatioCell }: { history: History; RatioCell: RatioView }) {
  const { algorithm, machine, headline, caveats, lines } = history;
  const scenario = history.scenario ? ` (${history.scenario.label})` : "";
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
              The builds ran at different times, so a change in the machine can look like a change
              in the library. <code>pqlab gate</code> alternates two builds in one run, which rules
              that out.
            </List.Item>
          )}
        </List>
      </Card>
      {distinct(lines.map((line) => line.operation)).map((operation) => {
        const title = TITLES[operation];
        const quantity =
          operation === "rate" ? "Rate" : `${STATISTIC_LABELS[history.statistic]} time`;
        const shown = lines.filter((line) => line.operation === operation);
        return (
          <Section
            key={operation}
            title={title}
            description={`${algorithm} on ${machine}${scenario}. Each dot is a run, each horizontal line is a build, and a vertical bar marks a significant change.`}
          >
            <HistoryChart lines={shown} all={lines} quantity={quantity} />
            <BuildsTable label={`${title} by build`} lines={shown} {...{ quantity, RatioCell }} />
          </Section>
        );
      })}
    </>
  );
}
