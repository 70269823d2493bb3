export const INK = "var(--mantine-color-text)";
export const FAINT_INK = "var(--mantine-color-dimmed)";
export const PAPER = "var(--mantine-color-body)";
export const GRID = "var(--line)";

/** For a Recharts axis whose scale, domain and ticks come from an `Axis`. */
export const NUMBER_AXIS = {
  type: "number",
  allowDataOverflow: true,
  interval: 0,
  stroke: GRID,
  tick: { fill: FAINT_INK, fontSize: 12 },
} as const;

export function xTitle(value: string) {
  return { value, position: "insideBottom", fill: FAINT_INK, fontSize: 12 } as const;
}

export function yTitle(value: string) {
  return {
    value,
    angle: -90,
    position: "insideLeft",
    offset: 11,
    textAnchor: "middle",
    fill: FAINT_INK,
    fontSize: 12,
  } as const;
}

/** Keeps text readable where it crosses a line. */
export const HALO = {
  stroke: PAPER,
  strokeWidth: 4,
  strokeLinejoin: "round",
  paintOrder: "stroke",
} as const;
