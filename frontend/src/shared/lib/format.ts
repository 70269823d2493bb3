/** Numbers as people read them. The rounding matches the server's sentences. */

const TIME_UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
] as const;
const THREE_DIGITS = new Intl.NumberFormat("en-US", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  roundingMode: "halfEven",
});
const EXACT = new Intl.NumberFormat("en-US");
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export type Interval = readonly [number, number];

export function significant(value: number): string {
  return value === 0 ? "0" : THREE_DIGITS.format(value);
}

export function exact(value: number): string {
  return EXACT.format(value);
}

export function plural(count: number, noun: string): string {
  return `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function unitOf(ns: number): readonly [number, string] {
  const rounded = Number(ns.toPrecision(3));
  return TIME_UNITS.find(([scale]) => rounded >= scale) ?? [1, "ns"];
}

/** In the unit of `like`, so that a spread reads against its value. */
export function duration(ns: number, like = ns): string {
  const [scale, unit] = unitOf(like);
  return `${significant(ns / scale)} ${unit}`;
}

export function durationInterval([low, high]: Interval, like: number): string {
  const [scale, unit] = unitOf(like);
  return `${significant(low / scale)}–${significant(high / scale)} ${unit}`;
}

/** An axis tick is exact, so it needs no trailing zeros. */
export function durationTick(ns: number): string {
  const [scale, unit] = unitOf(ns);
  return ns === 0 ? "0" : `${Number((ns / scale).toPrecision(6))} ${unit}`;
}

export function size(bytes: number, isMaximum = false): string {
  return `${isMaximum ? "up to " : ""}${exact(bytes)}`;
}

export function when(timestamp: string): string {
  return WHEN.format(new Date(timestamp));
}

export function elapsed(from: string, to: string): string {
  const seconds = Math.round((Date.parse(to) - Date.parse(from)) / 1000);
  if (seconds < 1) return "under 1 s";
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** So that a line never ends between a number and its unit. */
export function withUnitsAttached(sentence: string): string {
  return sentence.replace(/(\d) (?=(?:[nµm]?s|bytes)\b)/g, "$1\u00a0");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
