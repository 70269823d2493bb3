import { Group, Text } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { ScatterChart, useXAxisScale, useYAxisScale, XAxis, YAxis } from "recharts";

import { ChartFrame, Mark } from "@/shared/charts/frame";
import { logAxis } from "@/shared/lib/axis";
import { HALO, INK, NUMBER_AXIS, PAPER, xTitle, yTitle } from "@/shared/lib/chart-style";
import { duration, exact } from "@/shared/lib/format";

import { FIXED_METHODS, isParallel, METHODS } from "../methods";
import { regions, type Region } from "../regions";
import type { Contest, RuleTable } from "../types";

interface Props {
  table: RuleTable;
  freeCores: number;
  contests: Contest[];
}

const LABEL_WIDTH_PER_LETTER = 7.5;

export function RuleMap({ table, freeCores, contests }: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const thresholds = table.bands.map((band) => band.from_degree).filter((degree) => degree > 1);
  const degrees = [...contests.map((each) => each.degree), ...thresholds];
  const axis = logAxis(degrees.length > 0 ? degrees : [256, 16384], width / 90);
  const areas = regions(table, freeCores, axis.domain);
  const used = FIXED_METHODS.filter((method) => areas.some((area) => area.method === method));
  return (
    <>
      <Group gap="md" mb="xs" style={{ rowGap: 2 }}>
        {used.map((method) => (
          <Group key={method} gap={6}>
            <svg width={22} height={14} aria-hidden>
              <pattern
                id={`fill-${method}`}
                width={7}
                height={7}
                patternUnits="userSpaceOnUse"
                patternTransform="rotate(45)"
              >
                <rect width={7} height={7} fill={METHODS[method].colour} opacity={0.3} />
                {isParallel(method) && (
                  <rect width={3} height={7} fill={METHODS[method].colour} opacity={0.6} />
                )}
              </pattern>
              <rect width={22} height={14} rx={2} fill={`url(#fill-${method})`} />
            </svg>
            <Text size="sm">{METHODS[method].title}</Text>
          </Group>
        ))}
        <Text size="sm">● Measured</Text>
      </Group>
      <ChartFrame ref={ref} label="Map of the rules">
        <ScatterChart
          width={width}
          height={360}
          data={contests}
          margin={{ top: 10, right: 20 }}
          accessibilityLayer={false}
        >
          <XAxis
            {...NUMBER_AXIS}
            {...axis}
            dataKey="degree"
            height={44}
            tickFormatter={exact}
            label={xTitle("Degree (log scale)")}
          />
          <YAxis
            {...NUMBER_AXIS}
            dataKey="load_percent"
            domain={[0, 100]}
            ticks={[0, 25, 50, 75, 100]}
            width={56}
            label={yTitle("Load on the other cores (%)")}
          />
          <Areas areas={areas} />
          <Points contests={contests} freeCores={freeCores} />
        </ScatterChart>
      </ChartFrame>
    </>
  );
}

function Areas({ areas }: { areas: Region[] }) {
  const [x, y] = [useXAxisScale(), useYAxisScale()];
  if (!x || !y) return null;
  return areas.map(({ method, degrees, loads }) => {
    const [left = 0, right = 0] = degrees.map((each) => x(each));
    const [bottom = 0, top = 0] = loads.map((each) => y(each));
    const { title } = METHODS[method];
    const fits = right - left > title.length * LABEL_WIDTH_PER_LETTER && bottom - top > 36;
    return (
      <Mark
        key={`${degrees[0]} ${loads[0]}`}
        label={`${title}, from ${loads[0]}% to ${loads[1]}% load, at degrees ${degrees.map((each) => exact(Math.round(each))).join(" to ")}`}
      >
        <rect
          x={left}
          y={top}
          width={right - left}
          height={Math.max(0, bottom - top)}
          fill={`url(#fill-${method})`}
          stroke={PAPER}
        />
        {fits && (
          <text
            x={(left + right) / 2}
            y={top + 18}
            textAnchor="middle"
            fontSize={12}
            fontWeight={600}
            fill={INK}
            {...HALO}
            strokeWidth={isParallel(method) ? 3 : 0}
          >
            {title}
          </text>
        )}
      </Mark>
    );
  });
}

function Points({ contests, freeCores }: Omit<Props, "table">) {
  const [x, y] = [useXAxisScale(), useYAxisScale()];
  if (!x || !y) return null;
  return contests.map(({ degree, load_percent, standings }) => {
    const best = standings.find((each) => each.threads <= freeCores);
    if (!best) return null;
    const fastest = `${METHODS[best.method].title} was fastest, at ${duration(best.cost_ns)}`;
    return (
      <Mark
        key={`${degree} ${load_percent}`}
        label={`Degree ${exact(degree)}, ${load_percent}% load: ${fastest}`}
      >
        <circle cx={x(degree)} cy={y(load_percent)} r={3.5} fill={INK} stroke={PAPER} />
      </Mark>
    );
  });
}
