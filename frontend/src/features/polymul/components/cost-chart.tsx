import { useElementSize } from "@mantine/hooks";
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from "recharts";

import { logAxis } from "@/shared/lib/axis";
import { GRID, NUMBER_AXIS, PAPER, xTitle, yTitle } from "@/shared/lib/chart-style";
import { duration, durationTick, exact, significant } from "@/shared/lib/format";
import { grouped } from "@/shared/lib/lists";

import { contenderTitle, METHODS } from "../methods";
import type { Contest, Standing } from "../types";
import { dashesOf } from "./method-key";

interface Props {
  contests: Contest[];
  along: "degree" | "load_percent";
}

export function CostChart({ contests, along }: Props) {
  const { ref, width } = useElementSize();
  const byDegree = along === "degree";
  // Times span decades across degrees, and would hide the crossings that ratios show.
  const height = (each: Standing) => (byDegree ? each.ratio : each.cost_ns);
  const standings = contests.flatMap((contest) => contest.standings);
  const data = contests.map((contest) => ({
    at: contest[along],
    ...Object.fromEntries(contest.standings.map((each) => [contenderTitle(each), height(each)])),
  }));
  const positions = data.map(({ at }) => at);
  const across = byDegree
    ? logAxis(positions, width / 90)
    : { domain: [-3, 103], ticks: [0, 25, 50, 75, 100] };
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
          {...logAxis(standings.map(height), 7)}
          width={76}
          tickFormatter={byDegree ? (ratio: number) => `${exact(ratio)}×` : durationTick}
          label={yTitle(byDegree ? "Over the best sequential (log scale)" : "Cost (log scale)")}
        />
        <Tooltip
          isAnimationActive={false}
          formatter={(value) => (byDegree ? `${significant(Number(value))}×` : duration(Number(value)))}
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
