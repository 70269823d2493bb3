import { expect, test } from "vitest";

import { overlaps, placeLabels } from "./place-labels";

const BOUNDS = { x: 0, y: 0, width: 900, height: 500 };

test("forty clustered points get labels that do not overlap", () => {
  const pins = Array.from({ length: 40 }, (_, index) => ({
    x: 120 + (index % 5) * 160,
    y: 120 + index * 5,
    labelWidth: 80,
  }));
  const boxes = placeLabels(pins, BOUNDS).filter((box) => box !== null);
  expect(boxes).toHaveLength(40);
  expect(
    boxes.filter((box) => boxes.some((other) => other !== box && overlaps(box, other))),
  ).toEqual([]);
});

test("a label at the right edge goes to the left of its point", () => {
  expect(placeLabels([{ x: 890, y: 100, labelWidth: 80 }], BOUNDS)).toMatchObject([
    { x: 801, distant: false },
  ]);
});

test("a label with no room is left out", () => {
  expect(placeLabels([{ x: 20, y: 20, labelWidth: 80 }], { ...BOUNDS, width: 40 })).toEqual([null]);
});
