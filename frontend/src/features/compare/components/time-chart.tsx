import { useElementSize } from "@mantine/hooks";
import { CartesianGrid, ScatterChart, usePlotArea, useXAxisScale, XAxis, YAxis } from "recharts";

import type { Entry, Measure } from "@/api/types";
import type { Axis } from "@/shared/lib/axis";
import { FAINT_INK, GRID, NUMBER_AXIS } from "@/shared/lib/chart-style";
import { durationTick } from "@/shared/lib/format";

import { timeAxis, type Point } from "../chart-data";
import { textWidth } from "@/shared/lib/text-width";
import { TimeRow, type RowLayout } from "./time-row";

const AXIS_HEIGHT = 28;
const NARROWEST_PLOT = 260;
const FIGURES_WIDTH = 222;

interface Props {
  points: Point[];
  scale: Axis["scale"];
  measure: Measure;
  onOpen: (entry: Entry) => void;
}

export function TimeChart({ points, scale, measure, onOpen }: Props) {
  const { ref, width } = useElementSize();
  const namesWidth =
    28 +
    Math.max(
      ...points.map(
        ({ entry, where }) => textWidth(entry.algorithm, 13, 600) + textWidth(where, 12),
      ),
    );
  // Where the text does not fit beside the plot, it goes above each mark.
  const stacked = width < namesWidth + NARROWEST_PLOT + FIGURES_WIDTH;
  const layout = { stacked, width, height: stacked ? 56 : 28 };
  const margin = stacked ? { left: 8, right: 22 } : { left: namesWidth, right: FIGURES_WIDTH };
  const axis = timeAxis(points, scale, Math.max(3, (width - margin.left - margin.right) / 75));

  return (
    <div
      ref={ref}
      role="img"
      aria-label="Time of each contender. The table below has the same figures."
    >
      <ScatterChart
        width={width}
        height={points.length * layout.height + AXIS_HEIGHT}
        data={points}
        margin={margin}
        accessibilityLayer={false}
      >
        <CartesianGrid stroke={GRID} horizontal={false} />
        <XAxis
          {...NUMBER_AXIS}
          {...axis}
          dataKey="ns"
          height={AXIS_HEIGHT}
          tickFormatter={durationTick}
        />
        <YAxis type="number" domain={[0, 1]} hide />
        <Rows points={points} scale={scale} measure={measure} onOpen={onOpen} layout={layout} />
      </ScatterChart>
    </div>
  );
}

function Rows({ points, layout, onOpen, ...rest }: Props & { layout: RowLayout }) {
  const [toPixel, plot] = [useXAxisScale(), usePlotArea()];
  if (!toPixel || !plot) return null;
  const x = (ns: number) => toPixel(ns) ?? plot.x;
  const baseline = points.find((point) => point.isBaseline);
  return (
    <g>
      {baseline && (
        <line
          x1={x(baseline.ns)}
          x2={x(baseline.ns)}
          y1={0}
          y2={plot.height}
          stroke={FAINT_INK}
          strokeDasharray="4 3"
        />
      )}
      {points.map((point, index) => (
        <g
          key={point.entry.key}
          transform={`translate(0 ${index * layout.height})`}
          cursor="pointer"
          onClick={() => onOpen(point.entry)}
        >
          <TimeRow point={point} layout={layout} plot={plot} x={x} {...rest} />
        </g>
      ))}
    </g>
  );
}
