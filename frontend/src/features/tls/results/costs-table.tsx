import { Text } from "@mantine/core";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Hint, Missing } from "@/shared/components/hint";
import { DetailsButton } from "@/shared/components/marks";
import { Section } from "@/shared/components/section";
import {
  duration,
  durationInterval,
  type Interval,
  numberInterval,
  significant,
  quantity,
  signedEnds,
} from "@/shared/lib/format";
import { unbroken } from "@/shared/lib/unbroken";

import type { Entry, Figure, Ratio } from "../types";
import { MEASURE_LABELS, STATISTIC_LABELS, UNDIRECTED, signed } from "../wording";
import type { View } from "./view";

const COSTS = {
  server_cpu: ["Server CPU", "Mean CPU time of a whole connection, download included."],
  client_cpu: ["Client CPU", "Mean CPU time of a whole connection, download included."],
  rate: [
    "Per second",
    "Connections completed each second by all of this scenario's clients together.",
  ],
} as const;

/** Every contender of the chosen scenario against its baseline, on every measure. */
export function CostsTable({ view: { scenario, open } }: { view: View }) {
  const entries = scenario.entries.filter(({ figures }) => figures.length > 0);
  const baseline = entries.find(({ is_baseline }) => is_baseline);
  if (!baseline || entries.length < 2) return null;
  const has = (measure: Figure["measure"]) => figureOf(baseline, measure) !== undefined;
  const handshake = scenario.measure === "handshake" ? "handshake" : "full_handshake";
  const times = ([handshake, "first_byte", "download"] as const).filter(has);
  const column = (measure: Figure["measure"], label: string, hint?: string): Column<Entry> => ({
    key: measure,
    label,
    hint,
    numeric: true,
    render: (entry) => <Cost figure={figureOf(entry, measure)} />,
  });
  const columns: Column<Entry>[] = [
    {
      key: "contender",
      label: "Contender",
      render: (entry) => (
        <div style={{ whiteSpace: "normal", minWidth: 136 }}>
          <DetailsButton onClick={() => open(entry)}>{unbroken(entry.label)}</DetailsButton>
          <Detail>{entry.is_baseline && "baseline"}</Detail>
        </div>
      ),
    },
    ...times.map((measure) => column(measure, MEASURE_LABELS[measure])),
    ...(Object.keys(COSTS) as (keyof typeof COSTS)[])
      .filter(has)
      .map((measure) => column(measure, COSTS[measure][0], COSTS[measure][1])),
  ];
  const statistic = STATISTIC_LABELS[scenario.statistic].toLowerCase();
  return (
    <Section
      title="Against the baseline"
      description={`The table shows what each contender adds to the baseline's ${statistic} times, CPU and rate, and its ratio, each with its 95% interval. Scenario: ${scenario.label}.`}
    >
      <DataTable
        label="Against the baseline"
        columns={columns}
        items={[baseline, ...entries.filter((each) => each !== baseline)]}
        keyOf={({ cell }) => cell}
        toneOf={({ is_baseline }) => (is_baseline ? "baseline" : undefined)}
      />
    </Section>
  );
}

function figureOf({ figures }: Entry, measure: Figure["measure"]): Figure | undefined {
  return figures.find((each) => each.measure === measure);
}

function Cost({ figure }: { figure: Figure | undefined }) {
  if (!figure) return <Missing reason="It was not recorded." />;
  const { measure, value, ci95, versus_baseline: versus } = figure;
  if (versus?.ci95 && versus.verdict !== "not_enough_data")
    return <Change versus={versus} ci95={versus.ci95} />;
  const isRate = measure === "rate";
  return (
    <>
      {isRate ? significant(value) : duration(value)}
      <Detail>{ci95 && (isRate ? numberInterval(ci95) : durationInterval(ci95, value))}</Detail>
      <Detail>
        {versus && <Hint label={versus.explanation}>{UNDIRECTED.not_enough_data}</Hint>}
      </Detail>
    </>
  );
}

function Change({ versus, ci95 }: { versus: Ratio; ci95: Interval }) {
  const { verdict, ratio, difference_ns: ns } = versus;
  const format = (size: number) => quantity(size, ns === null);
  const bounds = versus.difference_ci95_ns ?? versus.difference_ci95_per_second;
  const clear = verdict === "slower" || verdict === "faster";
  return (
    <>
      <Text span inherit fw={clear ? 600 : undefined} c={clear ? undefined : "dimmed"}>
        {clear ? signed(ns ?? versus.difference_per_second ?? 0, format) : UNDIRECTED[verdict]}
      </Text>
      <Detail>{bounds && signedEnds(bounds, ns === null)}</Detail>
      <Detail>
        {significant(ratio)}× ({numberInterval(ci95)})
      </Detail>
    </>
  );
}
