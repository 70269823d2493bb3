import { useXAxisScale, useYAxisScale } from "recharts";

import { INK, PAPER } from "@/shared/lib/chart-style";

import type { Exhibit } from "../types";
import type { Drawing, Mark } from "./drawing";

type Scale = (value: number) => number;

export function Diamond({ x, y, colour }: { x: number; y: number; colour: string }) {
  return (
    <path d={`M${x} ${y - 6}l6 6l-6 6l-6 -6z`} fill={PAPER} stroke={colour} strokeWidth={1.5} />
  );
}

export function Marks({ drawing, chart }: { drawing: Drawing; chart: Exhibit["chart"] }) {
  const [across, down] = [useXAxisScale(), useYAxisScale()];
  if (!across || !down) return null;
  // A wide interval is cut at the edge; the table has its ends.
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
          stroke={marks[0]?.colour}
          strokeWidth={marks[0]?.published ? 1 : 2}
          strokeDasharray={marks[0]?.published ? "4 4" : undefined}
        />
      )}
      {marks.map((mark, index) => (
        <g key={index} data-evidence={mark.value.evidence}>
          <title>{mark.title}</title>
          {mark.published ? (
            <Diamond x={x(mark.x)} y={y(mark.y)} colour={drawing.categories ? INK : mark.colour} />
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
        </g>
      ))}
    </g>
  ));
}

function Point({ mark, x, y }: { mark: Mark; x: number; y: Scale }) {
  const { ci95, evidence } = mark.value;
  return (
    <>
      {ci95 && <path d={`M${x} ${y(ci95[0])}V${y(ci95[1])}`} stroke={mark.colour} opacity={0.6} />}
      <circle
        cx={x}
        cy={y(mark.y)}
        r={4}
        fill={mark.colour}
        opacity={evidence === "estimated" ? 0.45 : 1}
      />
    </>
  );
}

interface LyingProps {
  mark: Mark;
  x: Scale;
  y: number;
  boxed: boolean;
  log: boolean;
}

/** A box, or a bar. A log scale has no zero to start a bar from, so there it is a dot. */
function Lying({ mark: { value, colour, ...mark }, x, y, boxed, log }: LyingProps) {
  if (boxed && value.box) {
    const [low = 0, q1 = 0, median = 0, q3 = 0, high = 0] = value.box.map(x);
    return (
      <g stroke={colour} strokeWidth={1.5}>
        <path d={`M${low} ${y - 5}v10M${low} ${y}H${q1}M${q3} ${y}H${high}M${high} ${y - 5}v10`} />
        <path d={`M${q1} ${y - 11}H${q3}v22H${q1}z`} fill={colour} fillOpacity={0.2} />
        <path d={`M${median} ${y - 11}v22`} />
        <circle cx={x(mark.x)} cy={y} r={4} fill={colour} stroke={PAPER} />
      </g>
    );
  }
  return (
    <>
      {log ? (
        <circle cx={x(mark.x)} cy={y} r={7} fill={colour} />
      ) : (
        <rect x={x(0)} y={y - 9} width={x(mark.x) - x(0)} height={18} rx={2} fill={colour} />
      )}
      {value.ci95 && value.ci95_text && (
        <path d={`M${x(value.ci95[0])} ${y}H${x(value.ci95[1])}`} stroke={INK} />
      )}
    </>
  );
}
