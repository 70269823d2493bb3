import { expect, test } from "vitest";

import { sortedBy } from "./sort";

test("a missing value is last in both directions", () => {
  expect(sortedBy([null, 10, 2], (value) => value, false)).toEqual([2, 10, null]);
  expect(sortedBy([null, 2, 10], (value) => value, true)).toEqual([10, 2, null]);
});

test("names sort by the numbers in them", () => {
  expect(sortedBy(["ML-KEM-1024", "ML-KEM-512"], (name) => name, false)).toEqual([
    "ML-KEM-512",
    "ML-KEM-1024",
  ]);
});
