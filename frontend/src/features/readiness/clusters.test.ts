import { expect, test } from "vitest";

import { clustered } from "./clusters";

test("points within reach of an earlier one share its dot", () => {
  const points = [
    [50, 50],
    [53, 50],
    [50, 54],
    [56, 50],
  ] as const;
  const found = clustered([...points], (point) => point, 5);
  expect(found.map(({ x, y, members }) => [x, y, members.length])).toEqual([
    [50, 50, 3],
    [56, 50, 1],
  ]);
});
