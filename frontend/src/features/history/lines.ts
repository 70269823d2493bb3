import { distinct } from "@/shared/lib/lists";

import type { Line, Stretch } from "./api/get-history";

const COLOURS = ["#3b74e8", "#9061e0", "#1fb0cf", "#c9a20a", "#e0558f", "#8590a0", "#86b524"];

/** A library keeps its colour from one operation's chart to the next. */
export function colourOf(line: Line, all: Line[]): string {
  const keyOf = (each: Line) => `${each.other_tool} ${each.implementation}`;
  return COLOURS[distinct(all.map(keyOf)).indexOf(keyOf(line)) % COLOURS.length]!;
}

/** With whatever tells it from another line of the same library. */
export function nameOf(line: Line, beside: Line[]): string {
  const twins = beside.filter(
    (each) => each.implementation === line.implementation && each.other_tool === line.other_tool,
  );
  const facts = Object.entries(line.conditions).map(([name, value]) => `${name} ${value}`);
  const extras = [
    ...(line.other_tool ? ["another tool"] : []),
    ...(twins.length > 1 ? [line.revision, ...facts] : []),
  ];
  return line.implementation + (extras.length > 0 ? ` (${extras.join(", ")})` : "");
}

export function buildOf({ version, sha256 }: Stretch): string {
  return [version ?? "unknown", sha256?.slice(0, 8)].filter(Boolean).join(" · ");
}

export function isSignificant({ change }: Stretch): boolean {
  return change?.verdict === "faster" || change?.verdict === "slower";
}

/** The moments at which anything was measured. Runs are spaced evenly, since they come in bursts. */
export function slotsOf(lines: Line[]): { runs: number[]; dates: string[] } {
  const points = lines
    .flatMap((line) => line.stretches.flatMap((stretch) => stretch.points))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.run_id - b.run_id);
  const dates = new Map(points.map((point) => [point.run_id, point.at]));
  return { runs: [...dates.keys()], dates: [...dates.values()] };
}
