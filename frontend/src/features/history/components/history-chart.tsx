import { Group, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import {
  CartesianGrid,
  ReferenceLine,
  Scatter,
  ScatterChart,
  XAxis,
  YAxis,
  type ScatterShapeProps,
} from "recharts";

import { linearAxis, logAxis } from "@/shared/lib/axis";
import { GRID, HALO, NUMBER_AXIS, PAPER, xTitle, yTitle } from "@/shared/lib/chart-style";
import { duration, durationTick, significant, when } from "@/shared/lib/format";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import type { Line } from "../api/get-history";
import { buildOf, colourOf, isSignificant, nameOf, slotsOf } from "../lines";

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const LOG_SCALE_FROM = 10;

interface Props {
  lines: Line[];
  all: Line[];
  quantity: string;
}

export function HistoryChart({ lines, all, quantity }: Props) {
  const { ref, width } = useElementSize();
  const [, open] = useOpenMeasurement();
  const { runs, dates } = slotsOf(lines);
  const stretches = lines.flatMap((line) =>
    line.stretches.map((stretch) => {
      const colour = colourOf(line, all);
      const name = `${nameOf(line, lines)} ${buildOf(stretch)}`;
      const points = stretch.points.map((point) => ({
        ...point,
        slot: runs.indexOf(point.run_id),
        colour,
        name,
      }));
      const slots = points.map(({ slot }) => slot);
      return {
        stretch,
        colour,
        points,
        from: Math.min(...slots) - 0.4,
        to: Math.max(...slots) + 0.4,
      };
    }),
  );
  const points = stretches.flatMap((each) => each.points);
  const values = points.map((point) => point.value_ns);
  const wide = Math.max(...values) / Math.min(...values) > LOG_SCALE_FROM;
  const axis = wide ? logAxis(values, 5, 0.12) : linearAxis(1.15 * Math.max(...values), 5);
  const step = Math.ceil(runs.length / Math.max(1, Math.floor(width / 150)));
  const labelled = stretches.filter(({ stretch }) => isSignificant(stretch)).length <= width / 150;

  function dot({ cx, cy, payload }: ScatterShapeProps) {
    const point = payload as (typeof points)[number];
    return (
      <circle
        cx={cx}
        cy={cy}
        r={4}
        fill={point.evidence === "measured" ? point.colour : PAPER}
        stroke={point.colour}
        strokeWidth={1.5}
        cursor="pointer"
        onClick={() => open(point.measurement_id)}
      >
        <title>{`Run ${point.run_id}, ${when(point.at)}: ${duration(point.value_ns)}, ${point.evidence}, on ${point.name}`}</title>
      </circle>
    );
  }

  return (
    <>
      <Group gap="md" mb={4}>
        {lines.map((line, index) => (
          <Text key={index} size="sm">
            <span style={{ color: colourOf(line, all) }}>●</span> {nameOf(line, lines)}
          </Text>
        ))}
        {points.some(({ evidence }) => evidence !== "measured") && (
          <Text size="sm">○ imported</Text>
        )}
      </Group>
      <div ref={ref} role="img" aria-label={`${quantity} in ${runs.length} runs`}>
        <ScatterChart
          width={width}
          height={240}
          margin={{ top: 8, right: 30 }}
          accessibilityLayer={false}
        >
          <CartesianGrid stroke={GRID} vertical={false} />
          <XAxis
            {...NUMBER_AXIS}
            dataKey="slot"
            domain={[-0.5, runs.length - 0.5]}
            ticks={runs.map((_, slot) => slot).filter((slot) => slot % step === 0)}
            tickFormatter={(slot: number) => (dates[slot] ? DAY.format(new Date(dates[slot])) : "")}
            height={44}
            label={xTitle("Runs, in order of date")}
          />
          <YAxis
            {...NUMBER_AXIS}
            {...axis}
            dataKey="value_ns"
            width={80}
            tickFormatter={durationTick}
            label={yTitle(wide ? `${quantity} (log scale)` : quantity)}
          />
          {stretches.map(({ stretch: { value_ns: y }, colour, from, to }, index) => (
            <ReferenceLine
              key={index}
              segment={[
                { x: from, y },
                { x: to, y },
              ]}
              stroke={colour}
              strokeWidth={2}
              strokeOpacity={0.45}
            />
          ))}
          {stretches.map(({ stretch, from }, index) => {
            if (!stretch.change || !isSignificant(stretch)) return null;
            const { ratio, verdict } = stretch.change;
            const colour = verdict === "slower" ? "var(--bad)" : "var(--good)";
            const value = `${significant(Math.max(ratio, 1 / ratio))}× ${verdict}`;
            const ends = [stretch.value_ns / ratio, stretch.value_ns];
            const position = from > runs.length * 0.7 ? "left" : "right";
            return (
              <ReferenceLine
                key={index}
                segment={[
                  { x: from, y: ends[0] },
                  { x: from, y: ends[1] },
                ]}
                stroke={colour}
                strokeWidth={2.5}
                label={
                  labelled && {
                    value,
                    position,
                    fill: colour,
                    fontSize: 12,
                    fontWeight: 600,
                    ...HALO,
                  }
                }
              />
            );
          })}
          <Scatter data={points} shape={dot} isAnimationActive={false} />
        </ScatterChart>
      </div>
    </>
  );
}
