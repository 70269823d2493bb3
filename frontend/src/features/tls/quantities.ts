/** Sizes, rates and rough times. Prefixes are decimal, as in the server's sentences. */

import { exact, plural, significant } from "@/shared/lib/format";

import type { Link } from "./types";

const BYTE_UNITS = [
  [1e9, "GB"],
  [1e6, "MB"],
  [1e3, "kB"],
] as const;
const TYPED_UNITS = new Map<string, number>([
  ["", 1],
  ["b", 1],
  ...BYTE_UNITS.map(([scale, unit]) => [unit.toLowerCase(), scale] as const),
  ["kib", 2 ** 10],
  ["mib", 2 ** 20],
  ["gib", 2 ** 30],
]);

export function sizeText(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  const [scale, unit] = BYTE_UNITS.find(([each]) => rounded >= each) ?? [1, "B"];
  return `${Number((rounded / scale).toPrecision(3))} ${unit}`;
}

/** Loses nothing, so `parseSize` gives the same number back. */
export function exactSize(bytes: number): string {
  const [scale, unit] = BYTE_UNITS.find(([each]) => bytes > 0 && bytes % each === 0) ?? [1, "B"];
  return `${bytes / scale} ${unit}`;
}

/** NaN unless it is a plain number. A comma counts only between thousands. */
export function parseNumber(text: string): number {
  const plain = text.trim();
  return /^((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?|\.\d+)$/.test(plain)
    ? Number(plain.replaceAll(",", ""))
    : NaN;
}

export function parseSize(text: string): number {
  const [, number = "", unit = ""] = /^(.*?)([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  return Math.round(parseNumber(number) * (TYPED_UNITS.get(unit) ?? NaN));
}

export function roughTime(seconds: number): string {
  if (seconds >= 2 * 86_400) return `${exact(Math.round(seconds / 86_400))} days`;
  if (seconds >= 2 * 3600) return `${Math.round(seconds / 3600)} hours`;
  if (seconds >= 120) return `${Math.round(seconds / 60)} min`;
  return `${Math.max(1, Math.round(seconds))} s`;
}

export function bitRate(kbps: number): string {
  return kbps >= 1000 ? `${exact(kbps / 1000)} Mbit/s` : `${exact(kbps)} kbit/s`;
}

export function percent(value: number): string {
  return `${significant(value)}%`;
}

export function clientsText(count: number): string {
  return plural(count, "client");
}

export function linkSummary(link: Link): string {
  return [
    link.rtt_ms > 0 && `${link.rtt_ms} ms RTT`,
    link.loss_percent > 0 && `${link.loss_percent}% loss`,
    link.downlink_kbps && `${bitRate(link.downlink_kbps)} down`,
  ]
    .filter(Boolean)
    .join(" · ");
}
