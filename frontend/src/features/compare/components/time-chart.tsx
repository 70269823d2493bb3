import { useElementSize } from "@mantine/hooks";
import { CartesianGrid, ScatterChart, usePlotArea, useXAxisScale, XAxis, YAxis } from "recharts";

import type { Entry, Measure } from "@/api/types";
import { ChartFrame, Mark } from "@/shared/charts/frame";
import type { Axis } from "@/shared/lib/axis";
import { FAINT_INK, GRID, NUMBER_AXIS, xTitle } from "@/shared/lib/chart-style";
import { duration, durationInterval, durationTick } from "@/shared/lib/format";
import { textWidth } from "@/shared/lib/text-width";

import { timeAxis, type Point } from "../chart-data";
import { TimeRow, type RowLayout } from "./time-row";

const AXIS_HEIGHT = 44;
const UPPER_AXIS_HEIGHT = 22;
// With more rows, the axis at the foot is off the screen, so it is given at the head too.
const ONE_SCREEN = 12;
const NARROWEST_PLOT = 260;
const FIGURES_WIDTH = 222;

interface Props {
  points: Point[];
  scale: Axis["scale"];
  measure: Measure;
  onOpen: (entry: Entry) => void;
}

export function TimeChart({ points, scale, measure, onOpen }: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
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
  const top = points.length > ONE_SCREEN ? UPPER_AXIS_HEIGHT : 0;
  const margin = stacked
    ? { top, left: 22, right: 22 }
    : { top, left: namesWidth, right: FIGURES_WIDTH };
  const axis = timeAxis(points, scale, Math.max(3, (width - margin.left - margin.right) / 75));

  return (
    <ChartFrame ref={ref} label="Time of each contender">
      <ScatterChart
        width={width}
        height={points.length * layout.height + AXIS_HEIGHT + top}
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
          label={xTitle(scale === "log" ? "Time (log scale)" : "Time")}
        />
        <YAxis type="number" domain={[0, 1]} hide />
        <Rows points={points} scale={scale} measure={measure} onOpen={onOpen} layout={layout} />
        {top > 0 && <UpperTicks ticks={axis.ticks} />}
      </ScatterChart>
    </ChartFrame>
  );
}

function UpperTicks({ ticks }: { ticks: number[] }) {
  const x = useXAxisScale();
  return ticks.map((tick) => (
    <text key={tick} x={x?.(tick)} y={14} textAnchor="middle" fontSize={12} fill={FAINT_INK}>
      {durationTick(tick)}
    </text>
  ));
}

function describe({ entry, where, ns, interval }: Point): string {
  const spread = interval ? `95% interval ${durationInterval(interval, ns)}` : "no interval";
  return `${entry.algorithm} (${where}): ${duration(ns)}, ${spread}`;
}

function Rows({ points, layout, onOpen, ...rest }: Props & { layout: RowLayout }) {
  const [toPixel, plot] = [useXAxisScale(), usePlotArea()];
  if (!toPixel || !plot) return null;
  const x = (ns: number) => toPixel(ns) ?? plot.x;
  const baseline = points.find((point) => point.isBaseline);
  return (
    <g transform={`translate(0 ${plot.y})`}>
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
        <Mark
          key={point.entry.key}
          transform={`translate(0 ${index * layout.height})`}
          label={describe(point)}
          hasText
          onOpen={() => onOpen(point.entry)}
        >
          <TimeRow point={point} layout={layout} plot={plot} x={x} {...rest} />
        </Mark>
      ))}
    </g>
  );
}
