import { useElementSize } from "@mantine/hooks";
import {
  CartesianGrid,
  ScatterChart,
  Symbols,
  useXAxisScale,
  useYAxisScale,
  XAxis,
  YAxis,
} from "recharts";

import { GRID, NUMBER_AXIS, PAPER, xTitle, yTitle } from "@/shared/lib/chart-style";
import type { Interval } from "@/shared/lib/format";

import type { Sweep, SweepLine, SweepPoint } from "../types";
import { shortfallOf } from "../wording";
import { BASELINE_COLOUR, SERIES_COLOURS } from "./colours";
import { sweepAxis, sweptValues, unbrokenRuns, valueAxis } from "./scales";

const SHAPES = ["square", "triangle", "diamond", "cross", "star", "wye", "circle"] as const;

const DASHES = [undefined, undefined, "7 5", "3 5", "11 6", "2 3", "9 4 2 4"];

export interface Series {
  line: SweepLine;
  colour: string;
  dashes: string | undefined;
  shape: (typeof SHAPES)[number];
}

/** A quantity along one side of the chart. */
export interface Quantity {
  title: string;
  tick: (value: number) => string;
  text: (value: number) => string;
}

export interface Figure extends Quantity {
  valueOf: (point: SweepPoint) => number | null;
  intervalOf?: (point: SweepPoint) => Interval | null;
}

/** Shapes and dashes differ as well as colours, since lines often lie on top of each other. */
export function seriesOf(lines: SweepLine[], baseline: string | undefined): Series[] {
  const others = lines.filter(({ label }) => label !== baseline);
  return lines.map((line, position) => {
    const index = others.indexOf(line) % SHAPES.length;
    return {
      line,
      colour: SERIES_COLOURS[index] ?? BASELINE_COLOUR,
      dashes: DASHES[position],
      shape: SHAPES[index] ?? "circle",
    };
  });
}

interface Props {
  sweep: Sweep;
  series: Series[];
  along: Quantity;
  figure: Figure;
}

export function SweepChart(props: Props) {
  const { sweep, series, along, figure } = props;
  const { ref, width } = useElementSize();
  const values = series
    .flatMap(({ line }) => line.points)
    .flatMap((point) => [figure.valueOf(point) ?? [], figure.intervalOf?.(point) ?? []].flat());
  if (values.length === 0) return null;
  const x = sweepAxis(sweep, Math.max(3, (width - 100) / 70));
  const y = valueAxis(values, x.scale, 6);
  const titled = (title: string, { scale }: typeof x) =>
    scale === "log" ? `${title} (log scale)` : title;
  return (
    <div ref={ref} role="img" aria-label={`${figure.title} against ${along.title}`}>
      <ScatterChart
        width={width}
        height={310}
        data={values.map((value) => ({ x: x.domain[0], y: value }))}
        margin={{ top: 14, right: 24, left: 2 }}
        accessibilityLayer={false}
      >
        <CartesianGrid stroke={GRID} />
        <XAxis
          {...NUMBER_AXIS}
          {...x}
          dataKey="x"
          height={46}
          tickFormatter={along.tick}
          label={xTitle(titled(along.title, x))}
        />
        <YAxis
          {...NUMBER_AXIS}
          {...y}
          dataKey="y"
          width={84}
          tickFormatter={figure.tick}
          label={yTitle(titled(figure.title, y))}
        />
        <Lines {...props} />
      </ScatterChart>
    </div>
  );
}

function Lines({ sweep, series, along, figure }: Props) {
  const [toX, toY] = [useXAxisScale(), useYAxisScale()];
  if (!toX || !toY) return null;
  const x = (point: SweepPoint) => toX(point.x) ?? 0;
  const y = (point: SweepPoint) => toY(figure.valueOf(point)) ?? 0;

  function describe({ label, saturation }: SweepLine, point: SweepPoint): string {
    const interval = figure.intervalOf?.(point)?.map(figure.text).join(" to ");
    return [
      `${label} at ${along.text(point.x)}: ${figure.text(figure.valueOf(point) ?? 0)}`,
      interval && `95%: ${interval}`,
      shortfallOf(point),
      point.x === saturation && "saturation point",
    ]
      .filter(Boolean)
      .join("; ");
  }

  return series.map(({ line, colour, shape, dashes }) => (
    <g key={line.label} stroke={colour} strokeWidth={2} fill="none">
      {unbrokenRuns(line, sweptValues(sweep), figure.valueOf).map((run) => (
        <g key={run[0]?.x}>
          <polyline
            strokeDasharray={dashes}
            points={run.map((point) => `${x(point)},${y(point)}`).join(" ")}
          />
          {run.map((point) => {
            const [low, high] = figure.intervalOf?.(point)?.map((end) => toY(end)) ?? [];
            return (
              <g key={point.x} transform={`translate(${x(point)} 0)`}>
                <title>{describe(line, point)}</title>
                {low !== undefined && (
                  <path d={`M-4 ${low}h8M0 ${low}V${high}M-4 ${high}h8`} strokeWidth={1.25} />
                )}
                {point.x === line.saturation && <circle cy={y(point)} r={10} strokeWidth={2} />}
                <Symbols
                  type={shape}
                  cx={0}
                  cy={y(point)}
                  size={44}
                  strokeWidth={1.25}
                  fill={shortfallOf(point) ? PAPER : colour}
                />
              </g>
            );
          })}
        </g>
      ))}
    </g>
  ));
}

export function SeriesMark({ series: { colour, shape, dashes } }: { series: Series }) {
  return (
    <svg width={24} height={14} aria-hidden style={{ flex: "none" }}>
      <path strokeDasharray={dashes} d="M0 7h24" stroke={colour} strokeWidth={1.75} />
      <Symbols type={shape} cx={12} cy={7} size={56} fill={colour} />
    </svg>
  );
}
