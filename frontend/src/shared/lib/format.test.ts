import { expect, test } from "vitest";

import { duration, durationInterval, durationTick, significant, size } from "./format";

test.each([
  [2, "2.00"],
  [0.04567, "0.0457"],
  [9.996, "10.0"],
  [58_764, "58,800"],
  [0, "0"],
])("%d has three significant digits", (value, text) => {
  expect(significant(value)).toBe(text);
});

test.each([
  [999, "999 ns"],
  [999.7, "1.00 µs"],
  [17_040, "17.0 µs"],
  [999_600, "1.00 ms"],
  [2.5e9, "2.50 s"],
])("%d ns takes the unit of its rounded value", (ns, text) => {
  expect(duration(ns)).toBe(text);
});

test("a spread keeps the unit of its value", () => {
  expect(duration(450, 17_000)).toBe("0.450 µs");
  expect(durationInterval([950_000, 1_100_000], 1_020_000)).toBe("0.950–1.10 ms");
});

test("ticks and sizes are exact", () => {
  expect([0, 20_000, 10_250].map(durationTick)).toEqual(["0", "20 µs", "10.25 µs"]);
  expect(size(1649, true)).toBe("up to 1,649");
});
