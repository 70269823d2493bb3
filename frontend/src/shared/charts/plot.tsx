import { useElementSize } from "@mantine/hooks";
import type { ReactNode } from "react";
import {
  CartesianGrid,
  ScatterChart,
  usePlotArea,
  useXAxisScale,
  useYAxisScale,
  XAxis,
  YAxis,
} from "recharts";

import { percentAlong, type Axis } from "@/shared/lib/axis";
import { GRID, NUMBER_AXIS, xTitle, yTitle } from "@/shared/lib/chart-style";
import type { Box } from "@/shared/lib/place-labels";
import { textWidth } from "@/shared/lib/text-width";

import { ChartFrame } from "./frame";

const TITLE_ROOM = 36;
const TICK_GAP = 10;

/** The title or the ticks must give the unit. */
export interface TitledAxis extends Axis {
  title: string;
  tick: (value: number) => string;
}

/** From values to pixels. */
export interface Scales {
  x: (value: number) => number;
  y: (value: number) => number;
  area: Box;
}

interface Props {
  label: string;
  height: number;
  /** Given the pixels that the axis has. */
  x: (length: number) => TitledAxis;
  y: TitledAxis;
  /** Room above the plot, in pixels. */
  top?: number;
  upright?: boolean;
  children: (scales: Scales) => ReactNode;
}

/** Two titled axes with room for their ticks, around marks that the caller draws. */
export function Plot({ label, height, x, y, top = 12, upright = true, children }: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const left = TITLE_ROOM + widestTick(y);
  const right = 8 + Math.max(8, overhang(x, Math.max(100, width - left)));
  const length = Math.max(100, width - left - right);
  const across = x(length);
  return (
    <ChartFrame ref={ref} label={label}>
      <ScatterChart
        width={width}
        height={height}
        data={[{ x: across.domain[0], y: y.domain[0] }]}
        margin={{ top, right }}
        accessibilityLayer={false}
      >
        <CartesianGrid stroke={GRID} vertical={upright} />
        <XAxis
          {...axisProps(across)}
          ticks={spacedTicks(across, length)}
          dataKey="x"
          height={48}
          tickMargin={6}
          label={xTitle(titleOf(across))}
        />
        <YAxis {...axisProps(y)} dataKey="y" width={left} label={yTitle(titleOf(y))} />
        <Drawing>{children}</Drawing>
      </ScatterChart>
    </ChartFrame>
  );
}

function Drawing({ children }: Pick<Props, "children">) {
  const [x, y, area] = [useXAxisScale(), useYAxisScale(), usePlotArea()];
  if (!x || !y || !area) return null;
  return children({ x: (value) => x(value) ?? 0, y: (value) => y(value) ?? 0, area });
}

function axisProps({ scale, domain, ticks, tick }: TitledAxis) {
  return { ...NUMBER_AXIS, scale, domain, ticks, tickFormatter: tick };
}

function titleOf({ title, scale }: TitledAxis): string {
  return scale === "log" ? `${title} (log scale)` : title;
}

function widestTick({ ticks, tick }: TitledAxis): number {
  return Math.ceil(Math.max(0, ...ticks.map((value) => textWidth(tick(value), 12))));
}

/** How far the ticks' text would reach past the end of an axis of this length. */
function overhang(axisFor: Props["x"], length: number): number {
  const axis = axisFor(length);
  const beyond = (value: number) =>
    textWidth(axis.tick(value), 12) / 2 - length * (1 - percentAlong(axis, value) / 100);
  return Math.ceil(Math.max(0, ...axis.ticks.map(beyond)));
}

/** Without those whose text would run into the one before. */
function spacedTicks(axis: TitledAxis, length: number): number[] {
  let taken = -Infinity;
  return axis.ticks.filter((value) => {
    const [at, half] = [
      (length * percentAlong(axis, value)) / 100,
      textWidth(axis.tick(value), 12) / 2,
    ];
    if (at - half < taken + TICK_GAP) return false;
    taken = at + half;
    return true;
  });
}
