import { Group, SimpleGrid, Text } from "@mantine/core";

import { Section } from "@/shared/components/section";
import { exact } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import { ALL_METHODS } from "../methods";
import type { Contest } from "../types";
import { CostChart } from "./cost-chart";
import { MethodKey } from "./method-key";
import { NumberSelect, picked } from "./number-select";
import { StandingsTable, type Measured } from "./standings-table";

export function JobResults({ contests, rows }: { contests: Contest[]; rows: Measured[] }) {
  const [params, update] = useUrlState();
  const degrees = distinct(contests.map((each) => each.degree));
  const degree = picked(degrees, params.get("degree"), 821);
  const atDegree = contests.filter((each) => each.degree === degree);
  const loads = atDegree.map((each) => each.load_percent);
  const load = picked(loads, params.get("load"));
  const atLoad = contests.filter((each) => each.load_percent === load);
  const contest = atDegree.find((each) => each.load_percent === load);
  if (!contest) return null;
  const drawn = contests.flatMap(({ standings }) => standings.map((each) => each.method));
  const charts = [
    { along: "degree" as const, contests: atLoad, title: `By degree, at ${load}% load` },
    {
      along: "load_percent" as const,
      contests: atDegree,
      title: `By load, at degree ${exact(degree)}`,
    },
  ].filter((chart) => chart.contests.length > 1);
  const achieved = load > 0 ? ` The load reached ${contest.achieved_load_percent}%.` : "";
  return (
    <>
      <Group gap="sm">
        <NumberSelect
          label="Degree"
          choices={degrees}
          value={degree}
          onChange={(value) => update({ degree: value })}
        />
        <NumberSelect
          label="Load"
          unit="%"
          choices={loads}
          value={load}
          onChange={(value) => update({ load: value })}
        />
      </Group>
      {charts.length > 0 && (
        <Section
          title="Where the methods cross"
          description="The charts show the time of one multiplication, so lower is better. The table below says which differences are significant."
        >
          <Group gap="md" fz="sm" mb="md" style={{ rowGap: 2 }}>
            {ALL_METHODS.filter((method) => drawn.includes(method)).map((method) => (
              <MethodKey key={method} method={method} />
            ))}
          </Group>
          <SimpleGrid cols={{ base: 1, md: charts.length }}>
            {charts.map(({ title, ...chart }) => (
              <div key={chart.along}>
                <Text size="sm" fw={600} ta="center">
                  {title}
                </Text>
                <CostChart {...chart} />
              </div>
            ))}
          </SimpleGrid>
        </Section>
      )}
      <Section
        title={`Degree ${exact(degree)}, ${load > 0 ? `${load}% load` : "no load"}`}
        description={`Every product was checked for correctness. One core is kept free of load.${achieved}`}
      >
        <StandingsTable contest={contest} rows={rows} />
      </Section>
    </>
  );
}
