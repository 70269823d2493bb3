/**
 * Quantities as people type and read them. This mirrors the server's `pqlab_core/units.py`, and the
 * tests of both read `units.cases.json`.
 */

/** Each dimension's units. The one of size 1 is what rows and specs hold. */
export const UNITS = {
  time: { ns: 1, µs: 1e3, ms: 1e6, s: 1e9, min: 6e10, h: 3.6e12, days: 8.64e13 },
  bytes: { B: 1, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 },
  "data rate": { "B/s": 1, "kB/s": 1e3, "MB/s": 1e6 },
  "bit rate": { "kbit/s": 1, "Mbit/s": 1e3, "Gbit/s": 1e6 },
  share: { "%": 0.01 },
  energy: { nJ: 1e-9, µJ: 1e-6, mJ: 1e-3, J: 1 },
  power: { mW: 1e-3, W: 1 },
  temperature: { "°C": 1 },
  number: { "": 1 },
  truth: { "yes/no": 1 },
} as const;

export type Dimension = keyof typeof UNITS;
export type Interval = readonly [number, number];
type Ascending = readonly [string, ...string[]];

const SPELLINGS = new Map([
  ["us", "µs"],
  ["m", "min"],
  ["hours", "h"],
]);
const SCALES = new Map<string, number>(Object.values(UNITS).flatMap(Object.entries));
const TIMES: Ascending = ["ns", "µs", "ms", "s"];
const SIZES: Ascending = ["B", "kB", "MB", "GB", "TB"];
const ENERGIES: Ascending = ["nJ", "µJ", "mJ", "J"];

const THREE_DIGITS = new Intl.NumberFormat("en-US", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});
const WHOLE = new Intl.NumberFormat("en-US", {
  maximumFractionDigits: 0,
  roundingMode: "halfEven",
});
const EXACT = new Intl.NumberFormat("en-US");
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function scaleOf(unit: string): number {
  return SCALES.get(SPELLINGS.get(unit) ?? unit) ?? NaN;
}

export function dimensionOf(unit: string): Dimension | undefined {
  const name = SPELLINGS.get(unit) ?? unit;
  return (Object.keys(UNITS) as Dimension[]).find((each) => Object.hasOwn(UNITS[each], name));
}

/** To three digits. An exact tie goes to the even digit, as in Python; `toPrecision` rounds it up. */
function rounded(value: number): number {
  const tie = /^(-?\d\.\d[02468])50+(e.+)$/.exec(value.toExponential(20));
  return Number(tie ? `${tie[1]}${tie[2]}` : value.toPrecision(3));
}

/** The largest unit that the value reaches, or else the smallest. */
function fitting(value: number, units: Ascending): string {
  return units.filter((each) => Math.abs(value) >= scaleOf(each)).at(-1) ?? units[0];
}

function digitsIn(value: number, unit: string): string {
  return significant(rounded(value) / scaleOf(unit));
}

/** For a setting or an axis tick, which is exact and so needs no trailing zeros. */
function exactlyIn(value: number, unit: string): string {
  return `${Number((value / scaleOf(unit)).toPrecision(6))} ${unit}`;
}

export function significant(value: number): string {
  return value === 0 ? "0" : THREE_DIGITS.format(rounded(value));
}

export function exact(value: number): string {
  return EXACT.format(value);
}

export function plural(count: number, noun: string): string {
  return `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(value: number): string {
  return `${significant(value)}%`;
}

/** In the unit of `like`, so that a spread reads against its value. */
export function duration(ns: number, like = ns): string {
  const unit = fitting(rounded(like), TIMES);
  return `${digitsIn(ns, unit)} ${unit}`;
}

/** One end of an interval, with as many more digits as it takes to tell it from the other. */
function endIn(end: number, [low, high]: Interval, unit?: string): string {
  const scale = unit ? scaleOf(unit) : 1;
  const digits = [4, 5, 6].find((count) => low.toPrecision(count) !== high.toPrecision(count));
  if (!digits || rounded(low) !== rounded(high)) return significant(rounded(end) / scale);
  const precision = { minimumSignificantDigits: digits, maximumSignificantDigits: digits };
  return (end / scale).toLocaleString("en-US", precision);
}

export function numberInterval(interval: Interval): string {
  return interval.map((end) => endIn(end, interval)).join("–");
}

export function durationEnds(interval: Interval): string[] {
  return interval.map((end) => {
    const unit = fitting(rounded(end), TIMES);
    return `${endIn(end, interval, unit)} ${unit}`;
  });
}

export function durationInterval(interval: Interval, like: number): string {
  const unit = fitting(rounded(like), TIMES);
  return `${interval.map((end) => endIn(end, interval, unit)).join("–")} ${unit}`;
}

export function durationTick(ns: number): string {
  return ns === 0 ? "0" : exactlyIn(ns, fitting(rounded(ns), TIMES));
}

export function secondsTick(seconds: number): string {
  return exactlyIn(seconds * UNITS.time.s, "s");
}

/** A rough length of time. It counts at least two of any unit above a second. */
export function roughTime(seconds: number): string {
  const ns = Math.max(1, seconds) * UNITS.time.s;
  const unit = fitting(ns / 2, ["s", "min", "hours", "days"]);
  return `${WHOLE.format(ns / scaleOf(unit))} ${unit}`;
}

export function elapsed(from: string, to: string): string {
  const seconds = Math.round((Date.parse(to) - Date.parse(from)) / 1000);
  if (seconds < 1) return "under 1 s";
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function when(timestamp: string): string {
  return WHEN.format(new Date(timestamp));
}

export function size(bytes: number, isMaximum = false): string {
  return `${isMaximum ? "up to " : ""}${exact(bytes)}`;
}

/** With decimal prefixes, and up to three significant digits. */
export function sizeText(bytes: number): string {
  const unit = fitting(rounded(bytes), SIZES);
  return `${unit === "B" ? WHOLE.format(bytes) : exact(rounded(bytes) / scaleOf(unit))} ${unit}`;
}

/** Loses nothing, so `parseSize` gives the same number back. */
export function exactSize(bytes: number): string {
  const unit = SIZES.filter((each) => bytes > 0 && bytes % scaleOf(each) === 0).at(-1) ?? "B";
  return `${bytes / scaleOf(unit)} ${unit}`;
}

export function bitRate(kbps: number): string {
  return exactlyIn(kbps, fitting(kbps, ["kbit/s", "Mbit/s"]));
}

export function joules(value: number): string {
  const unit = fitting(rounded(value), ENERGIES);
  return `${digitsIn(value, unit)} ${unit}`;
}

export function joulesTick(value: number): string {
  return value === 0 ? "0" : exactlyIn(value, fitting(rounded(value), ENERGIES));
}

export function watts(value: number): string {
  return `${significant(value)} W`;
}

export function celsius(value: number): string {
  return `${value.toFixed(1)} °C`;
}

/** NaN unless it is a plain number. A comma counts only between thousands. */
export function parseNumber(text: string): number {
  const plain = text.trim();
  return /^((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?|\.\d+)$/.test(plain)
    ? Number(plain.replaceAll(",", ""))
    : NaN;
}

/** A point is refused, since "1.000" is a thousand in many languages and must not become 1. */
export function parseWhole(text: string): number {
  return text.includes(".") ? NaN : parseNumber(text);
}

export function parseSize(text: string): number {
  const [, number = "", typed] = /^(.*?)([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  const unit = typed ? Object.keys(UNITS.bytes).find((each) => each.toLowerCase() === typed) : "B";
  return unit ? Math.round(parseNumber(number) * scaleOf(unit)) : NaN;
}

/** So that a line never ends between a number and its unit. */
export function withUnitsAttached(sentence: string): string {
  return sentence.replace(/(\d) (?=(?:[nµm]?s|bytes)\b)/g, "$1\u00a0");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function signed(value: number, format: (size: number) => string): string {
  return `${value < 0 ? "−" : "+"}${format(Math.abs(value))}`;
}

/** A time, or else a rate a second. */
export function quantity(value: number, isRate: boolean): string {
  return isRate ? `${significant(value)}/s` : duration(value);
}

export function quantityInterval(interval: Interval, like: number, isRate: boolean): string {
  return isRate ? `${numberInterval(interval)}/s` : durationInterval(interval, like);
}

/** The interval of a difference in time, or else in a rate a second. */
export function signedEnds(interval: Interval, isRate: boolean): string {
  const ends = isRate
    ? interval.map((end) => `${endIn(end, interval, "")}/s`)
    : durationEnds(interval);
  return ends.map((text) => (text.startsWith("-") ? `−${text.slice(1)}` : `+${text}`)).join(" to ");
}

export function quantityTick(value: number, isRate: boolean): string {
  return isRate ? exact(value) : durationTick(value);
}
