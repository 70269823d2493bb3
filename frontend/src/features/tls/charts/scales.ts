import { linearAxis, logAxis, percentAlong, type Axis } from "@/shared/lib/axis";

import type { Sweep, SweepLine, SweepPoint, Timing } from "../types";

// Beyond this ratio of largest to smallest, a linear axis flattens all but the largest.
const WIDEST_LINEAR_RANGE = 100;

/** Covers all that a box plot draws. */
export function boxAxis(boxes: Timing[], maxTicks: number): Axis {
  const drawn = boxes.flatMap((box) => [...box.whiskers_ns, box.mean_ns, box.p99_ns]);
  return logAxis(drawn, maxTicks);
}

/** From zero, unless both axes span orders of magnitude: a log axis alone would bend a straight line. */
export function valueAxis(values: number[], along: Axis["scale"], maxTicks: number): Axis {
  const [min, max] = [Math.min(...values), Math.max(...values)];
  return along === "log" && min > 0 && max / min > WIDEST_LINEAR_RANGE
    ? logAxis(values, maxTicks)
    : linearAxis(max, maxTicks);
}

export function sweptValues({ lines }: Sweep): number[] {
  const values = lines.flatMap(({ points }) => points.map(({ x }) => x));
  return [...new Set(values)].toSorted((a, b) => a - b);
}

export function sweepAxis(sweep: Sweep, maxTicks: number): Axis {
  const values = sweptValues(sweep);
  const multiplies = sweep.axis === "concurrency" || sweep.axis === "payload_bytes";
  if (!multiplies || values.includes(0)) return linearAxis(Math.max(...values), maxTicks);
  const axis = logAxis(values, maxTicks);
  const labelShare = sweep.axis === "concurrency" ? 35 : 70;
  const whole = axis.ticks.filter(Number.isInteger);
  const gaps = values
    .slice(1)
    .map((x, i) => percentAlong(axis, x) - percentAlong(axis, values[i]!));
  return { ...axis, ticks: gaps.every((gap) => gap >= labelShare / maxTicks) ? values : whole };
}

/** A line breaks at a swept value where it has no figure, so that it does not pass over a failure. */
export function unbrokenRuns(
  { points }: SweepLine,
  swept: number[],
  valueOf: (point: SweepPoint) => number | null,
): SweepPoint[][] {
  const runs: SweepPoint[][] = [[]];
  for (const x of swept) {
    const point = points.find((each) => each.x === x);
    if (point && valueOf(point) !== null) runs.at(-1)?.push(point);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}
