import { Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import {
  CartesianGrid,
  ScatterChart,
  usePlotArea,
  useXAxisScale,
  useYAxisScale,
  XAxis,
  YAxis,
} from "recharts";

import { logAxis } from "@/shared/lib/axis";
import { FAINT_INK, GRID, HALO, INK, NUMBER_AXIS, xTitle, yTitle } from "@/shared/lib/chart-style";
import { familyColour } from "@/shared/lib/colours";
import { duration, durationTick } from "@/shared/lib/format";
import { nearestEdge, placeLabels } from "@/shared/lib/place-labels";
import { textWidth } from "@/shared/lib/text-width";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import type { Basis, Dot } from "../lines";
import { joules, joulesTick } from "../wording";
import { Marker, MarkerKey } from "./marker";

const FONT_SIZE = 11.5;

interface Props {
  dots: Dot[];
  basis: Basis;
  time: string;
}

export default function EnergyChart({ dots, basis, time }: Props) {
  const { ref, width } = useElementSize();
  const height = dots.length > 14 ? 520 : 360;
  const [times, energies] = [dots.map((dot) => dot.ns), dots.map((dot) => dot.joules)];
  return (
    <div ref={ref}>
      {dots.length === 0 ? (
        <Text size="sm" c="dimmed" ta="center" py="lg">
          No net figure: the power was not clearly above idle. Choose Gross.
        </Text>
      ) : (
        <div role="img" aria-label="Time against energy. The table has the same figures.">
          <ScatterChart
            width={width}
            height={height}
            data={dots}
            margin={{ top: 18, right: 24 }}
            accessibilityLayer={false}
          >
            <CartesianGrid stroke={GRID} />
            <XAxis
              {...NUMBER_AXIS}
              {...logAxis(times, width / 90, 0.15)}
              dataKey="ns"
              height={46}
              tickFormatter={durationTick}
              label={xTitle(`${time} (log scale)`)}
            />
            <YAxis
              {...NUMBER_AXIS}
              {...logAxis(energies, height / 50, 0.1)}
              dataKey="joules"
              width={78}
              tickFormatter={joulesTick}
              label={yTitle(`Energy, ${basis === "net" ? "net of idle" : "gross"} (log scale)`)}
            />
            <Dots dots={dots} />
          </ScatterChart>
        </div>
      )}
      <MarkerKey of={dots} />
    </div>
  );
}

function Dots({ dots }: { dots: Dot[] }) {
  const [x, y, plot] = [useXAxisScale(), useYAxisScale(), usePlotArea()];
  const [, open] = useOpenMeasurement();
  if (!x || !y || !plot) return null;
  const pins = dots.map((dot) => ({
    ...dot,
    x: x(dot.ns) ?? 0,
    y: y(dot.joules) ?? 0,
    labelWidth: textWidth(dot.label, FONT_SIZE) + 2,
  }));
  const boxes = placeLabels(pins, plot);
  const unlabelled = boxes.filter((box) => box === null).length;
  return (
    <g fontSize={FONT_SIZE}>
      {pins.map((pin, index) => {
        const box = boxes[index];
        const edge = box?.distant && nearestEdge(box, pin);
        return (
          <g key={pin.key} cursor="pointer" onClick={() => open(pin.measurementId)}>
            <title>{`${pin.label}: ${duration(pin.ns)}, ${pin.estimated ? "about " : ""}${joules(pin.joules)}`}</title>
            {edge && (
              <path
                d={`M${pin.x},${pin.y}L${edge.x},${edge.y}`}
                stroke={FAINT_INK}
                strokeWidth={0.7}
              />
            )}
            <Marker at={pin} of={pin} colour={familyColour(pin.family ?? "")} />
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
          {unlabelled} unlabelled: point to one
        </text>
      )}
    </g>
  );
}
