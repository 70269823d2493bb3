import { useElementSize } from "@mantine/hooks";
import { CartesianGrid, ScatterChart, XAxis, YAxis } from "recharts";

import { ChartFrame } from "@/shared/charts/frame";
import { GRID, INK, NUMBER_AXIS, xTitle, yTitle } from "@/shared/lib/chart-style";
import { textWidth } from "@/shared/lib/text-width";

import type { Exhibit } from "../types";
import { drawingOf } from "./drawing";
import { keyLayout, Key } from "./key";
import { Marks } from "./marks";

const TICK = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const PLAIN = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });
const tick = (value: number) => (value < 10_000 ? PLAIN.format(value) : TICK.format(value));

export function ExhibitChart({ exhibit }: { exhibit: Exhibit }) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const drawing = drawingOf(exhibit, width);
  const { categories } = drawing;
  const key = keyLayout(drawing, width);
  const [top, bottom] = drawing.y.domain;
  const rowHeight = exhibit.chart === "boxes" ? 36 : 24;
  const longest = Math.max(0, ...(categories ?? []).map((each) => textWidth(each, 12)));
  const down = categories
    ? {
        reversed: true,
        width: Math.min(width * 0.4, longest * 1.15 + 20),
        tickLine: false,
        tick: { fill: INK, fontSize: 12 },
        tickFormatter: (_: number, index: number) => categories[index] ?? "",
      }
    : { width: 68, tickFormatter: tick, label: yTitle(drawing.yTitle ?? "") };
  return (
    <ChartFrame ref={ref} label={exhibit.title}>
      <ScatterChart
        width={width}
        height={key.height + (categories ? (bottom - top) * rowHeight + 48 : 300)}
        margin={{ top: key.height, right: 24 }}
        accessibilityLayer={false}
      >
        <CartesianGrid stroke={GRID} vertical={Boolean(categories)} horizontal={!categories} />
        <XAxis
          {...NUMBER_AXIS}
          {...drawing.x}
          dataKey="x"
          height={44}
          tickFormatter={tick}
          label={xTitle(drawing.xTitle)}
        />
        <YAxis {...NUMBER_AXIS} {...drawing.y} {...down} />
        <Marks drawing={drawing} chart={exhibit.chart} />
        <Key items={key.items} />
      </ScatterChart>
    </ChartFrame>
  );
}
