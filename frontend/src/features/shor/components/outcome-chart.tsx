import { ColorSwatch, Group, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { CartesianGrid, ScatterChart, useXAxisScale, useYAxisScale, XAxis, YAxis } from "recharts";

import { ChartFrame, Mark } from "@/shared/charts/frame";
import { linearAxis } from "@/shared/lib/axis";
import { GRID, HALO, INK, NUMBER_AXIS, xTitle, yTitle } from "@/shared/lib/chart-style";
import { exact, plural } from "@/shared/lib/format";

import type { Outcome, ShorRow } from "../types";
import { product } from "../wording";

const SUCCESS = "var(--good)";
const FAILURE = "var(--mantine-color-gray-5)";
const MOST_LABELS = 12;

export function OutcomeChart({ row }: { row: ShorRow }) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const size = 2 ** row.counting_qubits;
  const parts = Math.min(size, width < 600 ? 2 : 8);
  const tallest = Math.max(4, ...row.outcomes.flatMap((each) => [each.count, each.expected_count]));
  return (
    <>
      <Group gap="lg" mb="xs">
        <Key colour={SUCCESS} label="Gives the factors" />
        <Key colour={FAILURE} label="Does not" />
        <Text size="sm">– Exact theory</Text>
      </Group>
      <ChartFrame ref={ref} label="Histogram of the outcomes">
        <ScatterChart
          width={width}
          height={320}
          data={row.outcomes}
          margin={{ top: 22, right: 36 }}
          accessibilityLayer={false}
        >
          <CartesianGrid stroke={GRID} vertical={false} />
          <XAxis
            {...NUMBER_AXIS}
            dataKey="value"
            domain={[-size / 50, size]}
            ticks={Array.from({ length: parts + 1 }, (_, index) => (index * size) / parts)}
            height={44}
            tickFormatter={exact}
            label={xTitle(`Measured value (${row.counting_qubits} bits)`)}
          />
          <YAxis
            {...NUMBER_AXIS}
            {...linearAxis(tallest, 5)}
            dataKey="count"
            width={64}
            tickFormatter={exact}
            label={yTitle("Shots")}
          />
          <Bars outcomes={row.outcomes} tallest={tallest} roomy={width >= 600} />
        </ScatterChart>
      </ChartFrame>
    </>
  );
}

function Key({ colour, label }: { colour: string; label: string }) {
  return (
    <Group gap={6}>
      <ColorSwatch color={colour} size={11} radius={2} withShadow={false} />
      <Text size="sm">{label}</Text>
    </Group>
  );
}

function Bars(props: { outcomes: Outcome[]; tallest: number; roomy: boolean }) {
  const { outcomes, tallest, roomy } = props;
  const [x, y] = [useXAxisScale(), useYAxisScale()];
  if (!x || !y) return null;
  const floor = y(0) ?? 0;
  const peaks = outcomes.filter((each) => each.expected_count > tallest / 2);
  const few = peaks.length <= MOST_LABELS;
  const thickness = few && roomy ? 8 : 3;
  const bar = ({ value, count, factors }: Outcome) => {
    const height = Math.max(2, floor - (y(count) ?? floor));
    const fill = factors.length > 0 ? SUCCESS : FAILURE;
    return {
      x: (x(value) ?? 0) - thickness / 2,
      y: floor - height,
      width: thickness,
      height,
      fill,
    };
  };
  // The rarest come first, so that a peak is never hidden behind its neighbours.
  return (
    <g fontSize={12}>
      {outcomes.toReversed().map((each) => (
        <rect key={each.value} {...bar(each)} />
      ))}
      {outcomes
        .toSorted((a, b) => a.value - b.value)
        .map((each) => (
          <Mark key={each.value} label={inWords(each)}>
            <rect {...bar(each)} fill="transparent" />
          </Mark>
        ))}
      {peaks.map(({ value, count, expected_count }) => {
        const [at = 0, level = 0] = [x(value), y(expected_count)];
        const top = Math.min(level, y(count) ?? level);
        return (
          <g key={value}>
            <line x1={at - thickness} x2={at + thickness} y1={level} y2={level} stroke={INK} />
            {few && roomy && (
              <text x={at} y={top - 6} textAnchor="middle" fill={INK} {...HALO}>
                at {exact(value)}
              </text>
            )}
          </g>
        );
      })}
    </g>
  );
}

function inWords({ value, count, factors }: Outcome): string {
  const verdict = factors.length > 0 ? `gives ${product(factors)}` : "no factor";
  return `${value}: ${plural(count, "shot")}, ${verdict}`;
}
