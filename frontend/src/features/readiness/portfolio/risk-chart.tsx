import { Paper, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import {
  CartesianGrid,
  ReferenceArea,
  ResponsiveContainer,
  Scatter,
  ScatterChart,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";

import { FAINT_INK, GRID, NUMBER_AXIS, PAPER, xTitle, yTitle } from "@/shared/lib/chart-style";

import { clustered, type Cluster } from "../clusters";
import type { Listed } from "../types";
import { paint, STATES } from "../wording";

const SCALE = {
  ...NUMBER_AXIS,
  domain: [0, 100],
  ticks: [0, 25, 50, 75, 100],
  allowDataOverflow: false,
};

const HEIGHT = 380;
const RADIUS = 12;
// What the axes and margins take of the chart, in pixels.
const FRAME = { across: 68, down: 60 };

type Point = Cluster<{ rank: number; system: Listed }>;

/** Each dot carries its system's number in the table. Dots that would overlap become one. */
export default function RiskChart({ systems, offset }: { systems: Listed[]; offset: number }) {
  const { ref, width } = useElementSize();
  const ranked = systems
    .map((system, index) => ({ rank: offset + index + 1, system }))
    .filter(({ system }) => system.state !== "ready");
  const reach = (pixels: number) => (100 * 2 * RADIUS) / Math.max(pixels, 100);
  const points = clustered(ranked, ({ system }) => [system.effort, system.risk], [
    reach(width - FRAME.across),
    reach(HEIGHT - FRAME.down),
  ]);
  return (
    <div ref={ref} role="img" aria-label="Risk against effort, for each system of the table">
      <ResponsiveContainer height={HEIGHT}>
        <ScatterChart
          margin={{ top: 16, right: 18, bottom: 0, left: 0 }}
          accessibilityLayer={false}
        >
          <ReferenceArea
            x1={0}
            x2={50}
            y1={50}
            y2={100}
            fill="var(--tint)"
            fillOpacity={1}
            zIndex={-200}
            label={{
              value: "Quick wins",
              position: "insideTopLeft",
              fill: FAINT_INK,
              fontSize: 12,
            }}
          />
          <CartesianGrid stroke={GRID} />
          <XAxis {...SCALE} dataKey="x" height={44} label={xTitle("Effort (score out of 100)")} />
          <YAxis {...SCALE} dataKey="y" width={50} label={yTitle("Risk (score out of 100)")} />
          <Tooltip
            cursor={false}
            isAnimationActive={false}
            content={({ payload }) => <Names point={payload[0]?.payload} />}
          />
          <Scatter data={points} isAnimationActive={false} shape={<Dot />} />
        </ScatterChart>
      </ResponsiveContainer>
    </div>
  );
}

function Dot({ cx, cy, payload }: { cx?: number; cy?: number; payload?: Point }) {
  const [first, second] = payload?.members ?? [];
  if (!first) return null;
  return (
    <g>
      <circle cx={cx} cy={cy} r={RADIUS} fill={paint(STATES[first.system.state])} stroke={PAPER} />
      <text
        x={cx}
        y={cy}
        dy="0.35em"
        textAnchor="middle"
        fontSize={11}
        fontWeight={700}
        fill="#111"
      >
        {first.rank}
        {second && "+"}
      </text>
    </g>
  );
}

function Names({ point }: { point?: Point }) {
  if (!point) return null;
  return (
    <Paper shadow="md" p="xs" withBorder maw={300}>
      {point.members.map(({ rank, system }) => (
        <Text key={rank} size="xs">
          {rank}. {system.name}: risk {system.risk}, effort {system.effort}
        </Text>
      ))}
    </Paper>
  );
}
