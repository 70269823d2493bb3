import { expect, test } from "vitest";

import { exactSize, parseNumber, parseSize, roughTime, sizeText } from "./quantities";

test.each([0, 244, 16_000, 16_384, 2_000_000, 16 * 2 ** 30, 16e9])(
  "%d bytes survive being written and read",
  (bytes) => expect(parseSize(exactSize(bytes))).toBe(bytes),
);

test("a size is read with decimal or binary units, and with no others", () => {
  expect(["1.5kB", "2 mb", "1 KiB", "244"].map(parseSize)).toEqual([1500, 2e6, 1024, 244]);
  expect(["", "MB", "2 Mbit", "-1", "1e3", "1 constructor"].map(parseSize)).toEqual(
    Array(6).fill(NaN),
  );
});

test("a decimal comma is refused, since it would read as a far larger number", () => {
  expect(["1,5", "0,125", "1,500", ".5"].map(parseNumber)).toEqual([NaN, NaN, 1500, 0.5]);
});

test("rounding carries into the next unit", () => {
  expect([244, 14_480, 999_600].map(sizeText)).toEqual(["244 B", "14.5 kB", "1 MB"]);
  expect([0.2, 119, 900, 4e5].map(roughTime)).toEqual(["1 s", "119 s", "15 min", "5 days"]);
});
