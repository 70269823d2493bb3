import { Paper, Text } from "@mantine/core";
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
import { grouped } from "@/shared/lib/lists";

import type { Listed } from "../types";
import { paint, STATES } from "../wording";

const SCALE = {
  ...NUMBER_AXIS,
  domain: [0, 100],
  ticks: [0, 25, 50, 75, 100],
  allowDataOverflow: false,
};

interface Point {
  risk: number;
  effort: number;
  systems: { rank: number; system: Listed }[];
}

/** Each dot carries its system's number in the table. Systems with equal scores share a dot. */
export function RiskChart({ systems, offset }: { systems: Listed[]; offset: number }) {
  const ranked = systems
    .map((system, index) => ({ rank: offset + index + 1, system }))
    .filter(({ system }) => system.state !== "ready");
  const points = grouped(ranked, ({ system }) => `${system.risk}/${system.effort}`).map(
    ([place, members]): Point => {
      const [risk = 0, effort = 0] = place.split("/").map(Number);
      return { risk, effort, systems: members };
    },
  );
  return (
    <div role="img" aria-label="Risk against effort, for each system of the table">
      <ResponsiveContainer height={320}>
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
          <XAxis {...SCALE} dataKey="effort" height={44} label={xTitle("Effort")} />
          <YAxis {...SCALE} dataKey="risk" width={50} label={yTitle("Risk")} />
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
  const [first, second] = payload?.systems ?? [];
  if (!first) return null;
  return (
    <g>
      <circle cx={cx} cy={cy} r={12} fill={paint(STATES[first.system.state])} stroke={PAPER} />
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
      {point.systems.map(({ rank, system }) => (
        <Text key={rank} size="xs" fw={600} truncate>
          {rank}. {system.name}
        </Text>
      ))}
      <Text size="xs">
        Risk {point.risk}, effort {point.effort}
      </Text>
    </Paper>
  );
}
