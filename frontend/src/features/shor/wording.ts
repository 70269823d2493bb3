import { exact } from "@/shared/lib/format";

import type { ResourceFigure } from "./types";

const LARGE = new Intl.NumberFormat("en-US", {
  notation: "compact",
  compactDisplay: "long",
  maximumSignificantDigits: 3,
});

export function percent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

export function product(factors: number[]): string {
  return factors.join(" × ");
}

export function count(value: number): string {
  return value >= 1e6 ? LARGE.format(value) : exact(value);
}

export function figureText({ value, at_most }: ResourceFigure): string {
  return `${at_most ? "≤ " : ""}${count(value)}`;
}
