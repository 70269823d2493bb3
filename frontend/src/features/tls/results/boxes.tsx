import { SimpleGrid, Text, Title } from "@mantine/core";

import { useContenderLook, type Look } from "@/shared/charts/contenders";
import { Section } from "@/shared/components/section";
import { INK, PAPER } from "@/shared/lib/chart-style";
import { duration, durationTick, exact, plural } from "@/shared/lib/format";

import { ROW_HEIGHT, RowChart, type ChartRow } from "../charts/row-chart";
import { boxAxis } from "../charts/scales";
import type { Entry, Scenario, Timing } from "../types";
import { MEASURE_LABELS, shortfallOf } from "../wording";
import type { View } from "./view";

// With more boxes than this in all, only the chosen scenario is drawn.
const MOST_BOXES = 48;
const MIDDLE = ROW_HEIGHT / 2;

export function Boxes({ view }: { view: View }) {
  const { analysis, scenario } = view;
  const timed = analysis.scenarios.filter(({ entries }) => entries.some(({ box }) => box));
  const few = timed.flatMap(({ entries }) => entries).length <= MOST_BOXES;
  const shown = timed.filter((each) => few || each === scenario);
  if (shown.length === 0) return null;
  return (
    <Section
      title="Spread of the times"
      description={`A box spans the quartiles of all samples, with a line at their pooled median. The figure beside it is the median over repetitions. Whiskers reach the furthest sample within 1.5 times the interquartile range. ◆ is the mean, and ○ is p99. The outline's colour shows the key exchange, and the fill shows the signature.${shown.length > 1 ? " Each scenario has its own axis." : ""}`}
    >
      <SimpleGrid
        cols={{ base: 1, md: Math.min(2, shown.length) }}
        spacing="xl"
        verticalSpacing="md"
      >
        {shown.map((each) => (
          <ScenarioBoxes key={each.entries[0]?.cell} view={view} scenario={each} />
        ))}
      </SimpleGrid>
    </Section>
  );
}

function ScenarioBoxes({ view, scenario }: { view: View; scenario: Scenario }) {
  const lookOf = useContenderLook();
  const timed = scenario.entries.flatMap((entry) => (entry.box ? [{ entry, box: entry.box }] : []));
  const absent = scenario.entries.length - timed.length;
  const boxes = timed.map(({ box }) => box);
  return (
    <div>
      <Title order={3} fz="sm" mb={4} pb={4} style={{ borderBottom: "1px solid var(--line)" }}>
        {scenario.label}
        {absent > 0 && (
          <Text span inherit fw={400} c="dimmed">
            {" "}
            · {plural(absent, "contender")} without a time
          </Text>
        )}
      </Title>
      <RowChart
        label={`Box plots: ${scenario.label}`}
        rows={timed.map(({ entry, box }) =>
          boxRow(entry, box, lookOf(entry), () => view.open(entry)),
        )}
        axisFor={(ticks) => boxAxis(boxes, ticks)}
        formatTick={durationTick}
        axisTitle={`${MEASURE_LABELS[scenario.measure]} (log scale)`}
      />
    </div>
  );
}

function boxRow(entry: Entry, box: Timing, look: Look, onClick: () => void): ChartRow {
  const [low, high] = box.whiskers_ns;
  const level = { y1: MIDDLE, y2: MIDDLE };
  const upright = (at: string, half: number) => ({
    x1: at,
    x2: at,
    y1: MIDDLE - half,
    y2: MIDDLE + half,
  });
  return {
    key: entry.cell,
    name: entry.label,
    onClick,
    figures: (
      <>
        <Text span inherit c="dimmed">
          median
        </Text>{" "}
        {duration(box.median_over_repetitions_ns)}{" "}
        <Text span inherit c={shortfallOf(entry) ? "var(--mantine-color-error)" : "dimmed"}>
          · {shortfallOf(entry) ?? `n = ${exact(box.n)}`}
        </Text>
      </>
    ),
    description: `pooled median ${duration(box.median_ns)}, middle half ${duration(box.q1_ns)} to ${duration(box.q3_ns)}, mean ${duration(box.mean_ns)}, p99 ${duration(box.p99_ns)}, slowest ${duration(box.max_ns)}; ${plural(box.outliers, "sample")} beyond the whiskers`,
    draw: (x, span) => (
      <g stroke={look.line} strokeWidth={1.5}>
        <line x1={x(high)} x2={x(box.p99_ns)} {...level} strokeWidth={1} strokeDasharray="2 3" />
        <line x1={x(low)} x2={x(high)} {...level} />
        <line {...upright(x(low), 4)} />
        <line {...upright(x(high), 4)} />
        <circle cx={x(box.p99_ns)} cy={MIDDLE} r={3.5} fill={PAPER} />
        <rect
          x={x(box.q1_ns)}
          width={span(box.q1_ns, box.q3_ns)}
          y={MIDDLE - 7}
          height={14}
          fill={`color-mix(in srgb, ${look.point} 55%, ${PAPER})`}
        />
        <line {...upright(x(box.median_ns), 9)} stroke={INK} strokeWidth={2} />
        <svg x={x(box.mean_ns)} y={MIDDLE} overflow="visible">
          <path d="M-4 0 0-4 4 0 0 4z" fill={INK} stroke={PAPER} strokeWidth={0.75} />
        </svg>
      </g>
    ),
  };
}
