import { useXAxisScale, useYAxisScale } from "recharts";

import { Mark } from "@/shared/charts/frame";
import { INK, PAPER } from "@/shared/lib/chart-style";

import type { Exhibit } from "../types";
import type { Datum, Drawing } from "./drawing";
import type { Ink } from "./inks";

type Scale = (value: number) => number;

export function Diamond({ x, y, colour }: { x: number; y: number; colour: string }) {
  return (
    <path d={`M${x} ${y - 6}l6 6l-6 6l-6 -6z`} fill={PAPER} stroke={colour} strokeWidth={1.5} />
  );
}

export function Dot(props: { x: number; y: number; r: number; ink: Ink; hollow?: boolean }) {
  const { x, y, r, ink, hollow } = props;
  return <circle cx={x} cy={y} r={r} {...paint(ink, hollow)} />;
}

function paint({ colour, opacity }: Ink, hollow = false) {
  return { fill: hollow ? PAPER : colour, fillOpacity: hollow ? 1 : opacity, stroke: colour };
}

export function Marks({ drawing, chart }: { drawing: Drawing; chart: Exhibit["chart"] }) {
  const [across, down] = [useXAxisScale(), useYAxisScale()];
  if (!across || !down) return null;
  // A wide interval is cut at the edge; the readout and the table have its ends.
  const within = (value: number, [low, high]: [number, number]) =>
    Math.min(high, Math.max(low, value));
  const x: Scale = (value) => across(within(value, drawing.x.domain)) ?? 0;
  const y: Scale = (value) => down(within(value, drawing.y.domain)) ?? 0;
  return drawing.series.map((marks, order) => (
    <g key={order}>
      {chart === "lines" && (
        <polyline
          points={marks.map((mark) => `${x(mark.x)},${y(mark.y)}`).join(" ")}
          fill="none"
          stroke={marks[0]?.ink.colour}
          strokeOpacity={marks[0]?.ink.opacity}
          strokeWidth={marks[0]?.published ? 1 : 2}
          strokeDasharray={marks[0]?.published ? "4 4" : undefined}
        />
      )}
      {marks.map((mark, index) => (
        <Mark key={index} label={mark.title} data-evidence={mark.value.evidence}>
          {mark.published ? (
            <g strokeOpacity={drawing.categories ? 1 : mark.ink.opacity}>
              <Diamond
                x={x(mark.x)}
                y={y(mark.y)}
                colour={drawing.categories ? INK : mark.ink.colour}
              />
            </g>
          ) : drawing.categories ? (
            <Lying
              mark={mark}
              x={x}
              y={y(mark.y)}
              boxed={chart === "boxes"}
              log={drawing.x.scale === "log"}
            />
          ) : (
            <Point mark={mark} x={x(mark.x)} y={y} />
          )}
        </Mark>
      ))}
    </g>
  ));
}

function Point({ mark: { value, ink, ...mark }, x, y }: { mark: Datum; x: number; y: Scale }) {
  const { ci95, evidence } = value;
  return (
    <>
      {ci95 && <path d={`M${x} ${y(ci95[0])}V${y(ci95[1])}`} stroke={ink.colour} opacity={0.6} />}
      <Dot x={x} y={y(mark.y)} r={4} ink={ink} hollow={evidence === "estimated"} />
    </>
  );
}

interface LyingProps {
  mark: Datum;
  x: Scale;
  y: number;
  boxed: boolean;
  log: boolean;
}

/** A box, or a bar. A log scale has no zero to start a bar from, so there it is a dot. */
function Lying({ mark: { value, ink, ...mark }, x, y, boxed, log }: LyingProps) {
  const hollow = value.evidence === "estimated";
  if (boxed && value.box) {
    const [low = 0, q1 = 0, median = 0, q3 = 0, high = 0] = value.box.map(x);
    return (
      <g stroke={ink.colour} strokeWidth={1.5}>
        <path d={`M${low} ${y - 5}v10M${low} ${y}H${q1}M${q3} ${y}H${high}M${high} ${y - 5}v10`} />
        <path
          d={`M${q1} ${y - 11}H${q3}v22H${q1}z`}
          fill={ink.colour}
          fillOpacity={0.2 * ink.opacity}
        />
        <path d={`M${median} ${y - 11}v22`} />
        <Dot x={x(mark.x)} y={y} r={3.5} ink={ink} />
      </g>
    );
  }
  const length = x(mark.x) - x(0);
  return (
    <>
      {log ? (
        <Dot x={x(mark.x)} y={y} r={8} ink={ink} hollow={hollow} />
      ) : (
        <rect x={x(0)} y={y - 9} width={length} height={18} rx={2} {...paint(ink, hollow)} />
      )}
      {value.ci95 && value.ci95_text && (
        <path d={`M${x(value.ci95[0])} ${y}H${x(value.ci95[1])}`} stroke={INK} />
      )}
    </>
  );
}
