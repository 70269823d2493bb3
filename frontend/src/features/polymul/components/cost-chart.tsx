import { useElementSize } from "@mantine/hooks";
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from "recharts";

import { logAxis } from "@/shared/lib/axis";
import { GRID, NUMBER_AXIS, PAPER, xTitle, yTitle } from "@/shared/lib/chart-style";
import { duration, durationTick, exact } from "@/shared/lib/format";
import { grouped } from "@/shared/lib/lists";

import { contenderTitle, METHODS } from "../methods";
import type { Contest } from "../types";
import { dashesOf } from "./method-key";

interface Props {
  contests: Contest[];
  along: "degree" | "load_percent";
}

export function CostChart({ contests, along }: Props) {
  const { ref, width } = useElementSize();
  const standings = contests.flatMap((contest) => contest.standings);
  const data = contests.map((contest) => ({
    at: contest[along],
    ...Object.fromEntries(contest.standings.map((each) => [contenderTitle(each), each.cost_ns])),
  }));
  const positions = data.map(({ at }) => at);
  const byDegree = along === "degree";
  const across = byDegree
    ? logAxis(positions, width / 90)
    : { domain: [-3, 103], ticks: [0, 25, 50, 75, 100] };
  const costs = standings.map((each) => each.cost_ns);
  return (
    <div ref={ref} role="img" aria-label={`Cost against ${byDegree ? "degree" : "load"}`}>
      <LineChart
        width={width}
        height={340}
        data={data}
        margin={{ top: 8, right: 20 }}
        accessibilityLayer={false}
      >
        <CartesianGrid stroke={GRID} vertical={false} />
        <XAxis
          {...NUMBER_AXIS}
          {...across}
          dataKey="at"
          height={44}
          tickFormatter={exact}
          label={xTitle(byDegree ? "Degree (log scale)" : "Load on the other cores (%)")}
        />
        <YAxis
          {...NUMBER_AXIS}
          {...logAxis(costs, 7)}
          width={76}
          tickFormatter={durationTick}
          label={yTitle("Cost (log scale)")}
        />
        <Tooltip
          isAnimationActive={false}
          formatter={(ns) => duration(Number(ns))}
          labelFormatter={(at) => (byDegree ? `Degree ${exact(Number(at))}` : `${at}% load`)}
          itemSorter={(item) => Number(item.value)}
          contentStyle={{ background: PAPER, borderColor: GRID, fontSize: 12 }}
          itemStyle={{ padding: 0 }}
        />
        {grouped(standings, contenderTitle).map(([title, [first]]) => {
          const method = first?.method ?? "auto";
          const { colour } = METHODS[method];
          return (
            <Line
              key={title}
              dataKey={title}
              stroke={colour}
              strokeWidth={1.75}
              strokeDasharray={dashesOf(method)}
              dot={{ r: 2, fill: colour, strokeDasharray: "none" }}
              isAnimationActive={false}
            />
          );
        })}
      </LineChart>
    </div>
  );
}
