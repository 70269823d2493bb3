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

import type { PrimitiveRow } from "@/api/types";
import { Exportable } from "@/shared/export/exportable";
import { linearAxis } from "@/shared/lib/axis";
import { FAINT_INK, GRID, NUMBER_AXIS, xTitle } from "@/shared/lib/chart-style";
import { familyColour } from "@/shared/lib/colours";
import { duration, durationTick, plural } from "@/shared/lib/format";

export default function RepetitionsChart({ row }: { row: PrimitiveRow }) {
  const { ref, width } = useElementSize();
  const points = row.repetitions.map((each) => ({ ...each, number: each.index + 1 }));
  const last = Math.max(...points.map(({ number }) => number));
  const ticks = linearAxis(last, width / 50).ticks.filter(
    (tick) => Number.isInteger(tick) && tick > 0 && tick <= last,
  );

  function dot({ cx, cy, payload }: ScatterShapeProps) {
    const { number, median_ns, n } = payload as (typeof points)[number];
    return (
      <circle cx={cx} cy={cy} r={4} fill={familyColour(row.family)}>
        <title>{`Repetition ${number}: ${duration(median_ns)} over ${plural(n, "sample")}`}</title>
      </circle>
    );
  }

  return (
    <Exportable title="Repetitions">
      <div
        ref={ref}
        role="img"
        aria-label={`Medians: ${points.map((point) => duration(point.median_ns)).join(", ")}`}
      >
        <ScatterChart
          width={width}
          height={160}
          margin={{ top: 8, right: 20 }}
          accessibilityLayer={false}
        >
          <CartesianGrid stroke={GRID} vertical={false} />
          <XAxis
            {...NUMBER_AXIS}
            dataKey="number"
            domain={[0.5, last + 0.5]}
            ticks={ticks}
            height={44}
            label={xTitle("Repetition")}
          />
          <YAxis
            {...NUMBER_AXIS}
            {...linearAxis(1.1 * Math.max(...points.map((point) => point.median_ns)), 4)}
            dataKey="median_ns"
            width={68}
            tickFormatter={durationTick}
          />
          {row.median_ns !== null && (
            <ReferenceLine y={row.median_ns} stroke={FAINT_INK} strokeDasharray="3 3" />
          )}
          <Scatter data={points} shape={dot} isAnimationActive={false} />
        </ScatterChart>
      </div>
    </Exportable>
  );
}
