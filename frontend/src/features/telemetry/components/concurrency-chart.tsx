import { ColorSwatch, Group, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import {
  CartesianGrid,
  Scatter,
  ScatterChart,
  XAxis,
  YAxis,
  type ScatterShapeProps,
} from "recharts";

import { logAxis } from "@/shared/lib/axis";
import { GRID, NUMBER_AXIS, xTitle, yTitle } from "@/shared/lib/chart-style";
import { distinct } from "@/shared/lib/lists";

import type { Curve } from "../lines";
import { joules, joulesTick } from "../wording";
import { Marker, MarkerKey } from "./marker";

const HEIGHT = 340;
// The golden angle keeps neighbours apart, however many curves there are. This way round, the first
// few avoid the red of a flagged point.
const colourOf = (index: number) =>
  `hsl(${(220 + index * 222.5) % 360} 62% ${index % 2 ? 44 : 56}%)`;

export default function ConcurrencyChart({ curves }: { curves: Curve[] }) {
  const { ref, width } = useElementSize();
  const points = curves.flatMap((curve) => curve.points);
  const levels = distinct(points.map((point) => point.concurrency)).toSorted((a, b) => a - b);

  const shapeOf = (label: string, colour: string) =>
    function Shape({ cx = 0, cy = 0, payload }: ScatterShapeProps) {
      const point = payload as Curve["points"][number];
      return (
        <g>
          <title>{`${label}, ${point.concurrency} at once: ${joules(point.joules)}`}</title>
          <Marker at={{ x: cx, y: cy }} of={point} colour={colour} />
        </g>
      );
    };

  return (
    <div ref={ref}>
      <div role="img" aria-label="Energy by concurrency. The table has the same figures.">
        <ScatterChart
          width={width}
          height={HEIGHT}
          margin={{ top: 12, right: 24 }}
          accessibilityLayer={false}
        >
          <CartesianGrid stroke={GRID} />
          <XAxis
            {...NUMBER_AXIS}
            {...logAxis(levels, 3)}
            ticks={levels}
            dataKey="concurrency"
            height={46}
            label={xTitle("Clients at once (log scale)")}
          />
          <YAxis
            {...NUMBER_AXIS}
            {...logAxis(
              points.map((point) => point.joules),
              HEIGHT / 50,
              0.1,
            )}
            dataKey="joules"
            width={78}
            tickFormatter={joulesTick}
            label={yTitle("Energy per handshake (log scale)")}
          />
          {curves.map(({ label, points: own }, index) => (
            <Scatter
              key={label}
              data={own}
              line={{ stroke: colourOf(index), strokeWidth: 1.5 }}
              shape={shapeOf(label, colourOf(index))}
              isAnimationActive={false}
            />
          ))}
        </ScatterChart>
      </div>
      <Group gap="md" justify="center" style={{ rowGap: 2 }} mb={4}>
        {curves.map(({ label }, index) => (
          <Group key={label} gap={6} wrap="nowrap">
            <ColorSwatch color={colourOf(index)} size={10} withShadow={false} />
            <Text size="xs">{label}</Text>
          </Group>
        ))}
      </Group>
      <MarkerKey of={points} />
    </div>
  );
}
