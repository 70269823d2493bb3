import { seriesColour } from "@/shared/lib/colours";

import type { FixedMethod, Method } from "./types";

// A parallel method has its sequential twin's colour, and is dashed or hatched.
export const METHODS: Record<Method, { title: string; colour: string }> = {
  schoolbook: { title: "Schoolbook", colour: seriesColour(6) },
  karatsuba: { title: "Karatsuba", colour: seriesColour(0) },
  toom3: { title: "Toom-3", colour: seriesColour(2) },
  toom4: { title: "Toom-4", colour: seriesColour(1) },
  ntt: { title: "NTT", colour: seriesColour(3) },
  "schoolbook-parallel": { title: "Parallel schoolbook", colour: seriesColour(6) },
  "karatsuba-parallel": { title: "Parallel Karatsuba", colour: seriesColour(0) },
  "toom3-parallel": { title: "Parallel Toom-3", colour: seriesColour(2) },
  "toom4-parallel": { title: "Parallel Toom-4", colour: seriesColour(1) },
  auto: { title: "Auto", colour: seriesColour(4) },
};

export const ALL_METHODS = Object.keys(METHODS) as Method[];
export const FIXED_METHODS = ALL_METHODS.filter((each): each is FixedMethod => each !== "auto");

export function isParallel(method: Method): boolean {
  return method.endsWith("-parallel");
}

export function contenderTitle({ method, threads }: { method: Method; threads: number }): string {
  return isParallel(method)
    ? `${METHODS[method].title}, ${threads} threads`
    : METHODS[method].title;
}
