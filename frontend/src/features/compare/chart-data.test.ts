import { expect, test } from "vitest";

import { fastestOfEach, suitedScale, timeAxis, type Point } from "./chart-data";
import { quantityLabel } from "./measures";

test("a wide range of times takes the log axis", () => {
  expect(suitedScale([{ ns: 50e3 }, { ns: 900e3 }])).toBe("linear");
  expect(suitedScale([{ ns: 10e3 }, { ns: 2e9 }])).toBe("log");
});

test("the time axis holds whole intervals, and bars start at zero", () => {
  const points = [{ ns: 100, interval: [40, 250] as const }];
  expect(timeAxis(points, "linear", 5).domain).toEqual([0, 250]);
  const [low, high] = timeAxis(points, "log", 5).domain;
  expect(low).toBeLessThan(40);
  expect(high).toBeGreaterThan(250);
});

test("thinning keeps each machine's fastest implementation, and the baseline", () => {
  const point = (machine: string, ns: number, isBaseline = false) =>
    ({ entry: { algorithm: "X25519", machine }, ns, isBaseline }) as Point;
  const points = [point("desk", 1), point("desk", 2), point("desk", 3, true), point("pi", 9)];
  expect(fastestOfEach(points).map(({ ns }) => ns)).toEqual([1, 3, 9]);
});

test("a measure of several operations is called a sum", () => {
  const view = { kind: "signature", statistic: "median" } as const;
  expect(quantityLabel({ ...view, measure: "without_keygen" })).toBe(
    "sum of the medians of sign + verify",
  );
  expect(quantityLabel({ ...view, measure: "sign" })).toBe("median of sign");
});
