import { significant } from "@/shared/lib/format";

import type { Flag, Provenance, Side } from "./types";

const ENERGY_UNITS = [
  [1, "J"],
  [1e-3, "mJ"],
  [1e-6, "µJ"],
] as const;

export const SIDE_LABELS: Record<Side, string> = {
  machine: "Whole machine",
  client: "Client",
  server: "Server",
  both_ends: "Both ends",
};

export const FLAG_LABELS: Record<Flag, string> = {
  throttled: "Throttled",
  frequency_capped: "Frequency capped",
  under_voltage: "Under-voltage",
  disturbed: "Disturbed",
};

function unitOf(value: number): readonly [number, string] {
  return ENERGY_UNITS.find(([scale]) => Number(value.toPrecision(3)) >= scale) ?? [1e-9, "nJ"];
}

export function joules(value: number): string {
  const [scale, unit] = unitOf(value);
  return `${significant(value / scale)} ${unit}`;
}

export function joulesTick(value: number): string {
  const [scale, unit] = unitOf(value);
  return value === 0 ? "0" : `${Number((value / scale).toPrecision(6))} ${unit}`;
}

export function watts(value: number): string {
  return `${significant(value)} W`;
}

export function celsius(value: number): string {
  return `${value.toFixed(1)} °C`;
}

export function secondsTick(value: number): string {
  return `${Number(value.toPrecision(6))} s`;
}

export function provenance({ sensor, leaves_out }: Provenance): string {
  return `${sensor === null ? "Estimated, with no sensor" : `Power from ${sensor}`}. Left out: ${leaves_out}`;
}
