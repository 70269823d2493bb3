// Plain SVG, since the chart library would take this page over its budget of script.
import { useElementSize } from "@mantine/hooks";

import { ChartFrame, Mark } from "@/shared/charts/frame";
import { FAINT_INK, GRID, PAPER } from "@/shared/lib/chart-style";

import { clustered, type Cluster } from "../clusters";
import type { Listed } from "../types";
import { paint, STATES } from "../wording";

const TICKS = [0, 25, 50, 75, 100];
const [TOP, DOWN, BELOW] = [14, 320, 52];
const [LEFT, RIGHT] = [58, 14];
const RADIUS = 12;

type Point = Cluster<{ rank: number; system: Listed }>;

/** Each dot carries its system's number in the table. Dots that would overlap become one. */
export function RiskChart({ systems, offset }: { systems: Listed[]; offset: number }) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const across = Math.max(100, width - LEFT - RIGHT);
  const x = (effort: number) => LEFT + (across * effort) / 100;
  const y = (risk: number) => TOP + (DOWN * (100 - risk)) / 100;
  const ranked = systems
    .map((system, index) => ({ rank: offset + index + 1, system }))
    .filter(({ system }) => system.state !== "ready");
  const points = clustered(ranked, ({ system }) => [x(system.effort), y(system.risk)], 2 * RADIUS);
  return (
    <ChartFrame ref={ref} label="Risk against effort, for each system of the table">
      <svg width="100%" height={TOP + DOWN + BELOW} fontSize={12} textAnchor="middle">
        <rect x={LEFT} y={TOP} width={across / 2} height={DOWN / 2} fill="var(--tint)" />
        <g fill={FAINT_INK}>
          {TICKS.map((tick) => (
            <g key={tick}>
              <path d={`M${x(tick)} ${TOP}v${DOWN}M${LEFT} ${y(tick)}h${across}`} stroke={GRID} />
              <text x={x(tick)} y={y(0) + 24}>
                {tick}
              </text>
              <text x={LEFT - 14} y={y(tick)} dy="0.35em" textAnchor="end">
                {tick}
              </text>
            </g>
          ))}
          <text x={x(50)} y={y(0) + 46}>
            Effort (score out of 100)
          </text>
          <text transform={`translate(12 ${y(50)}) rotate(-90)`}>Risk (score out of 100)</text>
        </g>
        {points.map((point) => (
          <Dot key={`${point.x} ${point.y}`} point={point} />
        ))}
      </svg>
    </ChartFrame>
  );
}

function Dot({ point: { x, y, members } }: { point: Point }) {
  const [first, second] = members;
  if (!first) return null;
  const names = members.map(
    ({ rank, system }) => `${rank}. ${system.name}: risk ${system.risk}, effort ${system.effort}`,
  );
  return (
    <Mark label={names.join("; ")}>
      <circle cx={x} cy={y} r={RADIUS} fill={paint(STATES[first.system.state])} stroke={PAPER} />
      <text x={x} y={y} dy="0.35em" fontSize={11} fontWeight={700} fill="#111">
        {first.rank}
        {second && "+"}
      </text>
    </Mark>
  );
}
