import { expect, test } from "vitest";

import { timeScale } from "./time-scale";

test("the bar covers the last date, and a past date sits at its start", () => {
  const { ticks, percent } = timeScale("2026-12-25", ["2020-01-01", "2034-12-31"]);
  expect([ticks[0], ticks.at(-1)]).toEqual([2026, 2035]);
  expect(percent("2031-01-01")).toBeCloseTo(50, 1);
  expect(percent("2020-01-01")).toBe(0);
});

test("a long span keeps few ticks", () => {
  expect(timeScale("2026-12-25", ["2100-01-01"]).ticks.length).toBeLessThanOrEqual(12);
});
