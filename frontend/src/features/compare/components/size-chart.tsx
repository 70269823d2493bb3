import { Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import {
  CartesianGrid,
  ScatterChart,
  Symbols,
  usePlotArea,
  useXAxisScale,
  useYAxisScale,
  XAxis,
  YAxis,
} from "recharts";

import type { Entry } from "@/api/types";
import { logAxis } from "@/shared/lib/axis";
import {
  FAINT_INK,
  GRID,
  HALO,
  INK,
  NUMBER_AXIS,
  PAPER,
  xTitle,
  yTitle,
} from "@/shared/lib/chart-style";
import { familyColour } from "@/shared/lib/colours";
import { duration, durationTick, exact, size } from "@/shared/lib/format";

import type { Point } from "../chart-data";
import { nearestEdge, placeLabels } from "../place-labels";
import { textWidth } from "../text-width";
import { SHAPES } from "./family-legend";

const FONT_SIZE = 11.5;
const CROWDED = 14;

interface Props {
  points: Point[];
  onOpen: (entry: Entry) => void;
}

export function SizeChart({ points, sent, onOpen }: Props & { sent: string }) {
  const { ref, width } = useElementSize();
  const height = points.length > CROWDED ? 600 : 420;
  const sizes = logAxis(
    points.flatMap(({ entry }) => entry.wire_bytes ?? []),
    width / 90,
    0.12,
  );
  const times = logAxis(
    points.map(({ ns }) => ns),
    height / 50,
    0.1,
  );
  return (
    <>
      <div
        ref={ref}
        role="img"
        aria-label="Size against time. The table above has the same figures."
      >
        <ScatterChart
          width={width}
          height={height}
          data={points}
          margin={{ top: 18, right: 16 }}
          accessibilityLayer={false}
        >
          <CartesianGrid stroke={GRID} />
          <XAxis
            {...NUMBER_AXIS}
            {...sizes}
            dataKey="entry.wire_bytes"
            height={46}
            tickFormatter={exact}
            label={xTitle(`Public key + ${sent}, bytes (log scale)`)}
          />
          <YAxis
            {...NUMBER_AXIS}
            {...times}
            dataKey="ns"
            width={74}
            tickFormatter={durationTick}
            label={yTitle("Time (log scale)")}
          />
          <Marks points={points} onOpen={onOpen} />
        </ScatterChart>
      </div>
      {points.some(({ entry }) => entry.size_is_maximum) && (
        <Text size="xs" c="dimmed" ta="center" mt={4}>
          A signature whose length varies is drawn at its maximum.
        </Text>
      )}
    </>
  );
}

function Marks({ points, onOpen }: Props) {
  const [x, y, plot] = [useXAxisScale(), useYAxisScale(), usePlotArea()];
  if (!x || !y || !plot) return null;
  const pins = points
    .toSorted((a, b) => Number(b.isBaseline) - Number(a.isBaseline))
    .map((point) => ({
      ...point,
      x: x(point.entry.wire_bytes) ?? 0,
      y: y(point.ns) ?? 0,
      labelWidth: textWidth(point.label, FONT_SIZE) + 2,
    }));
  const boxes = placeLabels(pins, plot);
  const unlabelled = boxes.filter((box) => box === null).length;

  return (
    <g fontSize={FONT_SIZE}>
      {pins.map((pin, index) => {
        const edge = boxes[index]?.distant && nearestEdge(boxes[index], pin);
        return (
          edge && (
            <line
              key={pin.entry.key}
              x1={pin.x}
              y1={pin.y}
              x2={edge.x}
              y2={edge.y}
              stroke={FAINT_INK}
              strokeWidth={0.7}
            />
          )
        );
      })}
      {pins.map((pin, index) => {
        const { entry } = pin;
        const box = boxes[index];
        return (
          <g key={entry.key} cursor="pointer" onClick={() => onOpen(entry)}>
            <title>{`${entry.algorithm} (${pin.where}): ${duration(pin.ns)}, ${size(entry.wire_bytes ?? 0, entry.size_is_maximum)} bytes`}</title>
            {pin.isBaseline && <circle cx={pin.x} cy={pin.y} r={8.5} fill="none" stroke={INK} />}
            <Symbols
              cx={pin.x}
              cy={pin.y}
              type={SHAPES[entry.generation ?? "post-quantum"].symbol}
              size={95}
              fill={familyColour(entry.family)}
              stroke={PAPER}
            />
            {box && (
              <text
                x={box.x + 1}
                y={box.y + box.height / 2}
                dominantBaseline="central"
                fill={INK}
                {...HALO}
                strokeWidth={3}
              >
                {pin.label}
              </text>
            )}
          </g>
        );
      })}
      {unlabelled > 0 && (
        <text x={plot.x + plot.width} y={plot.y - 6} textAnchor="end" fill={FAINT_INK}>
          {unlabelled} unlabelled: point to one, or filter
        </text>
      )}
    </g>
  );
}
