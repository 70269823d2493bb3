import { Mark } from "@/shared/charts/frame";
import { Plot, type TitledAxis } from "@/shared/charts/plot";
import { logAxis } from "@/shared/lib/axis";
import { duration, durationTick, exact, significant } from "@/shared/lib/format";
import { grouped } from "@/shared/lib/lists";

import { contenderTitle, METHODS } from "../methods";
import type { Contest } from "../types";
import { dashesOf } from "./method-key";

interface Props {
  contests: Contest[];
  along: "degree" | "load_percent";
}

const LOAD_AXIS: TitledAxis = {
  scale: "linear",
  domain: [-3, 103],
  ticks: [0, 25, 50, 75, 100],
  tick: exact,
  title: "Load on the other cores (%)",
};

export function CostChart({ contests, along }: Props) {
  const byDegree = along === "degree";
  const points = contests.flatMap((contest) =>
    contest.standings.map((each) => ({
      ...each,
      at: contest[along],
      // Times span decades across degrees, and would hide the crossings that ratios show.
      height: byDegree ? each.ratio : each.cost_ns,
      words:
        `${contenderTitle(each)}, degree ${exact(contest.degree)}, ${contest.load_percent}% load: ` +
        `${duration(each.cost_ns)}, ${significant(each.ratio)}× the time of ${METHODS[contest.baseline].title}`,
    })),
  );
  const [degrees, heights] = [
    contests.map(({ degree }) => degree),
    points.map(({ height }) => height),
  ];
  return (
    <Plot
      label={`Cost against ${byDegree ? "degree" : "load"}`}
      height={340}
      upright={false}
      x={() =>
        byDegree
          ? { ...logAxis(degrees, 3), ticks: degrees, tick: exact, title: "Degree" }
          : LOAD_AXIS
      }
      y={{
        ...logAxis(heights, 7),
        tick: byDegree ? (ratio) => `${exact(ratio)}×` : durationTick,
        title: byDegree ? "Time ÷ best sequential time" : "Time",
      }}
    >
      {({ x, y }) =>
        grouped(points, contenderTitle).map(([title, own]) => {
          const method = own[0]?.method ?? "auto";
          const { colour } = METHODS[method];
          return (
            <g key={title}>
              <polyline
                points={own.map(({ at, height }) => `${x(at)},${y(height)}`).join(" ")}
                fill="none"
                stroke={colour}
                strokeWidth={1.75}
                strokeDasharray={dashesOf(method)}
              />
              {own.map(({ at, height, words }) => (
                <Mark key={at} label={words}>
                  <circle cx={x(at)} cy={y(height)} r={3.5} fill={colour} />
                </Mark>
              ))}
            </g>
          );
        })
      }
    </Plot>
  );
}
