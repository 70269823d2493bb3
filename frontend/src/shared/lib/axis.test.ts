import { expect, test } from "vitest";

import { linearAxis, logAxis, ordinalAxis, percentAlong } from "./axis";

test("a linear axis starts at zero and ends on a round tick", () => {
  expect(linearAxis(87, 5)).toEqual({
    scale: "linear",
    domain: [0, 100],
    ticks: [0, 20, 40, 60, 80, 100],
  });
});

test("a log axis thins its ticks as its range grows", () => {
  expect(logAxis([10, 100], 6).ticks).toEqual([10, 20, 50, 100]);
  expect(logAxis([1e4, 1e9], 6).ticks).toEqual([1e4, 1e5, 1e6, 1e7, 1e8, 1e9]);
  expect(logAxis([1e4, 1e9], 3).ticks).toEqual([1e4, 1e6, 1e8]);
});

test.each([[[17_000, 19_000]], [[2272]], [[64, 1e6]]])(
  "a log axis holds %j and has a tick",
  (values) => {
    const { domain, ticks } = logAxis(values, 6);
    expect(ticks).not.toEqual([]);
    expect(domain[0]).toBeLessThan(Math.min(...values));
    expect(domain[1]).toBeGreaterThan(Math.max(...values));
  },
);

test("a value lies along its axis by that axis's scale", () => {
  expect(percentAlong({ scale: "linear", domain: [0, 200], ticks: [] }, 50)).toBe(25);
  expect(percentAlong({ scale: "log", domain: [1, 100], ticks: [] }, 10)).toBeCloseTo(50);
});

test("numbered things get whole ticks from the first", () => {
  expect(ordinalAxis(1, 0).ticks).toEqual([1]);
  expect(ordinalAxis(10, 4).ticks).toEqual([1, 4, 7, 10]);
});
