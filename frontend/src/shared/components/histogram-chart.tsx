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

import type { Histogram, Row } from "@/api/types";
import { Exportable } from "@/shared/export/exportable";
import { linearAxis, logAxis } from "@/shared/lib/axis";
import { FAINT_INK, GRID, HALO, INK, NUMBER_AXIS, xTitle, yTitle } from "@/shared/lib/chart-style";
import { duration, durationTick, exact, plural } from "@/shared/lib/format";
import { landmarks, occupiedBins, type Bin } from "@/shared/lib/distribution";

const LABEL_HEIGHT = 15;
const LABEL_WIDTH = 100;
const LOWEST_BAR = 2;

interface Props {
  histogram: Histogram;
  row: Row;
  colour: string;
  /** What one sample is, as in "one operation". */
  of: string;
}

export default function HistogramChart({ histogram, row, colour, of }: Props) {
  const { ref, width } = useElementSize();
  const bins = occupiedBins(histogram);
  const marks = landmarks(row);
  return (
    <Exportable title="Distribution">
      <div ref={ref} role="img" aria-label="Histogram of the samples">
        <ScatterChart
          width={width}
          height={300}
          data={bins}
          margin={{ top: marks.length * LABEL_HEIGHT + 8, right: 20 }}
          accessibilityLayer={false}
        >
          <CartesianGrid stroke={GRID} vertical={false} />
          <XAxis
            {...NUMBER_AXIS}
            {...logAxis(histogram.edges_ns, width / 80, 0.02)}
            dataKey="from"
            height={44}
            tickFormatter={durationTick}
            label={xTitle(`Time of ${of} (log scale)`)}
          />
          <YAxis
            {...NUMBER_AXIS}
            {...linearAxis(Math.max(4, ...histogram.counts), 4)}
            dataKey="count"
            width={68}
            tickFormatter={exact}
            label={yTitle("Samples")}
          />
          <Bars bins={bins} colour={colour} marks={marks} />
        </ScatterChart>
      </div>
    </Exportable>
  );
}

function Bars({
  bins,
  colour,
  marks,
}: {
  bins: Bin[];
  colour: string;
  marks: ReturnType<typeof landmarks>;
}) {
  const [x, y, plot] = [useXAxisScale(), useYAxisScale(), usePlotArea()];
  if (!x || !y || !plot) return null;
  const floor = plot.y + plot.height;
  return (
    <g fontSize={12}>
      {bins.map(({ from, to, count }) => {
        const [left = 0, right = 0] = [x(from), x(to)];
        const height = Math.max(LOWEST_BAR, floor - (y(count) ?? floor));
        return (
          <rect
            key={from}
            x={left}
            y={floor - height}
            width={Math.max(1, right - left - 1)}
            height={height}
            fill={colour}
          >
            <title>{`${duration(from)} to ${duration(to)}: ${plural(count, "sample")}`}</title>
          </rect>
        );
      })}
      {marks.map(({ name, ns }, index) => (
        <line
          key={name}
          x1={x(ns)}
          x2={x(ns)}
          y1={index * LABEL_HEIGHT + 2}
          y2={floor}
          stroke={name === "median" ? INK : FAINT_INK}
          strokeDasharray={name === "median" ? undefined : "3 3"}
        />
      ))}
      {marks.map(({ name, ns }, index) => {
        const at = x(ns) ?? 0;
        const flipped = at + LABEL_WIDTH > plot.x + plot.width;
        return (
          <text
            key={name}
            x={at + (flipped ? -5 : 5)}
            y={index * LABEL_HEIGHT + 12}
            textAnchor={flipped ? "end" : "start"}
            fill={INK}
            {...HALO}
          >
            {name} {duration(ns)}
          </text>
        );
      })}
    </g>
  );
}
