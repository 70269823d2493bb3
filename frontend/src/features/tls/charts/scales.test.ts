import { expect, test } from "vitest";

import { aLine } from "@/testing/tls-fixtures";

import type { Sweep } from "../types";
import { sweepAxis, unbrokenRuns, valueAxis } from "./scales";

const sweep = (axis: Sweep["axis"], rates: Record<number, number>): Sweep => ({
  axis,
  label: "ideal",
  measure: "handshake",
  statistic: "median",
  lines: [aLine(rates)],
});

test("values start from zero unless both axes span orders of magnitude", () => {
  expect(valueAxis([100, 104], "log", 5).domain[0]).toBe(0);
  expect(valueAxis([1, 1e4], "linear", 5).scale).toBe("linear");
  expect(valueAxis([1, 1e4], "log", 5).scale).toBe("log");
});

test("a sweep through zero is never on a log axis, and clients are ticked where measured", () => {
  expect(sweepAxis(sweep("payload_bytes", { 0: 1, 1000: 1 }), 5).scale).toBe("linear");
  expect(sweepAxis(sweep("concurrency", { 1: 1, 4: 1, 10: 1 }), 5).ticks).toEqual([1, 4, 10]);
});

test("a line breaks where its cell failed or lacks the figure", () => {
  const line = aLine({ 1: 5, 2: 5, 8: 5, 16: null, 32: 5 });
  const runs = unbrokenRuns(line, [1, 2, 4, 8, 16, 32], (point) => point.handshakes_per_second);
  expect(runs.map((run) => run.map(({ x }) => x))).toEqual([[1, 2], [8], [32]]);
});
