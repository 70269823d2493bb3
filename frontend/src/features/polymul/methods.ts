import type { FixedMethod, Method } from "./types";

// A parallel method has its sequential twin's colour, and is dashed or hatched.
export const METHODS: Record<Method, { title: string; colour: string }> = {
  schoolbook: { title: "Schoolbook", colour: "#8590a0" },
  karatsuba: { title: "Karatsuba", colour: "#3b74e8" },
  toom3: { title: "Toom-3", colour: "#0fa085" },
  toom4: { title: "Toom-4", colour: "#ec7a1c" },
  ntt: { title: "NTT", colour: "#9061e0" },
  "schoolbook-parallel": { title: "Parallel schoolbook", colour: "#8590a0" },
  "karatsuba-parallel": { title: "Parallel Karatsuba", colour: "#3b74e8" },
  "toom3-parallel": { title: "Parallel Toom-3", colour: "#0fa085" },
  "toom4-parallel": { title: "Parallel Toom-4", colour: "#ec7a1c" },
  auto: { title: "Auto", colour: "#e0558f" },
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
