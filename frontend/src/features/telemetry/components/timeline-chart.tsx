import { ColorSwatch, Group, Paper, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import {
  CartesianGrid,
  Line,
  LineChart,
  Tooltip,
  usePlotArea,
  useXAxisScale,
  XAxis,
  YAxis,
} from "recharts";

import { linearAxis } from "@/shared/lib/axis";
import { GRID, NUMBER_AXIS, yTitle } from "@/shared/lib/chart-style";
import { distinct } from "@/shared/lib/lists";

import type { Mark, Timeline } from "../types";
import { celsius, FLAG_LABELS, secondsTick, watts } from "../wording";

const FLAGGED = "var(--mantine-color-red-6)";
const KINDS: Record<Mark["kind"], { label: string; colour: string }> = {
  timing: { label: "Timing", colour: "#3b74e8" },
  memory: { label: "Memory pass", colour: "#9061e0" },
  idle: { label: "Idle baseline", colour: "#8590a0" },
  energy: { label: "Energy window", colour: "#e8a817" },
  cooling: { label: "Cooling", colour: "#1fb0cf" },
};
const TRACES = [
  { field: "watts", title: "Power, W", colour: "#d9730d", format: watts },
  { field: "celsius", title: "Heat, °C", colour: "#d6336c", format: celsius },
  {
    field: "cpu_percent",
    title: "CPU, %",
    colour: "#3b74e8",
    format: (v: number) => `${v.toFixed(0)}% CPU`,
  },
] as const;

export default function TimelineChart({ timeline }: { timeline: Timeline }) {
  const { ref, width } = useElementSize();
  const { points, marks } = timeline;
  const traces = TRACES.filter(({ field }) => points.some((point) => point[field] !== null));
  const end = Math.max(points.at(-1)?.seconds ?? 0, ...marks.map((mark) => mark.end_seconds));
  const ticks = linearAxis(end, Math.max(2, width / 110)).ticks.filter((tick) => tick <= end);
  const legend = distinct(marks.map((mark) => mark.kind)).map((kind) => KINDS[kind]);
  const flags = distinct(points.flatMap((point) => point.flags)).map((flag) => FLAG_LABELS[flag]);

  return (
    <div ref={ref}>
      <div
        role="img"
        aria-label={`Over ${end.toFixed(0)} s: ${traces.map(({ title }) => title).join("; ")}`}
      >
        {traces.map(({ field, title, colour }, index) => {
          const last = index === traces.length - 1;
          const values = points.flatMap((point) => point[field] ?? []);
          return (
            <LineChart
              key={field}
              width={width}
              height={last ? 150 : 120}
              data={points}
              syncId={`timeline-${timeline.job_id}`}
              margin={{ top: 10, right: 16, bottom: 6 }}
              accessibilityLayer={false}
            >
              <CartesianGrid stroke={GRID} vertical={false} />
              <Bands timeline={timeline} />
              <XAxis
                {...NUMBER_AXIS}
                dataKey="seconds"
                domain={[0, end]}
                ticks={ticks}
                tickFormatter={secondsTick}
                hide={!last}
              />
              <YAxis {...NUMBER_AXIS} {...axisOf(field, values)} width={58} label={yTitle(title)} />
              <Tooltip
                isAnimationActive={false}
                wrapperStyle={{ zIndex: 1 }}
                content={({ label }) =>
                  index === 0 && <Moment timeline={timeline} seconds={Number(label)} />
                }
              />
              <Line
                dataKey={field}
                stroke={colour}
                strokeWidth={1.5}
                dot={values.length < 8}
                isAnimationActive={false}
              />
            </LineChart>
          );
        })}
      </div>
      <Group gap="md" justify="center" style={{ rowGap: 2 }}>
        {legend.map(({ label, colour }) => (
          <Key key={label} label={label} colour={colour} opacity={0.35} />
        ))}
        {flags.length > 0 && <Key label={flags.join(", ")} colour={FLAGGED} opacity={1} />}
      </Group>
    </div>
  );
}

/** Heat has no meaningful zero, so its axis hugs the readings. */
function axisOf(field: (typeof TRACES)[number]["field"], values: number[]) {
  if (field !== "celsius") return linearAxis(field === "watts" ? Math.max(...values) : 100, 3);
  const [low, high] = [
    Math.floor(Math.min(...values) / 10),
    Math.floor(Math.max(...values) / 10) + 1,
  ];
  return { domain: [10 * low, 10 * high], ticks: [10 * low, 5 * (low + high), 10 * high] };
}

function Bands({ timeline: { marks, points } }: { timeline: Timeline }) {
  const [x, plot] = [useXAxisScale(), usePlotArea()];
  if (!x || !plot) return null;
  const span = (start: number, end: number) => {
    const left = x(start) ?? 0;
    return { x: left, width: Math.max(1, (x(end) ?? 0) - left) };
  };
  return (
    <g>
      {marks.map(({ start_seconds, end_seconds, kind }, index) => (
        <rect
          key={index}
          {...span(start_seconds, end_seconds)}
          y={plot.y}
          height={plot.height}
          fill={KINDS[kind].colour}
          opacity={index % 2 ? 0.11 : 0.2}
        />
      ))}
      {points.map(
        ({ seconds, flags }, index) =>
          flags.length > 0 && (
            <rect
              key={seconds}
              {...span(points[index - 1]?.seconds ?? 0, seconds)}
              y={plot.y - 4}
              height={4}
              fill={FLAGGED}
              shapeRendering="crispEdges"
            />
          ),
      )}
    </g>
  );
}

function Moment({ timeline, seconds }: { timeline: Timeline; seconds: number }) {
  const point = timeline.points.find((each) => each.seconds === seconds);
  if (!point) return null;
  const mark = timeline.marks.find((m) => m.start_seconds <= seconds && seconds <= m.end_seconds);
  const readings = TRACES.flatMap(({ field, format }) =>
    point[field] === null ? [] : format(point[field]),
  );
  return (
    <Paper withBorder shadow="sm" px="xs" py={4} fz="xs">
      <strong>{mark?.label ?? "Between windows"}</strong>, at {seconds.toFixed(1)} s
      <div>{[...readings, ...point.flags.map((flag) => FLAG_LABELS[flag])].join(" · ")}</div>
    </Paper>
  );
}

function Key({ label, colour, opacity }: { label: string; colour: string; opacity: number }) {
  return (
    <Group gap={6}>
      <ColorSwatch color={colour} size={11} radius={2} opacity={opacity} withShadow={false} />
      <Text size="xs">{label}</Text>
    </Group>
  );
}
