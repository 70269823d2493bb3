export interface Axis {
  scale: "linear" | "log";
  domain: [number, number];
  ticks: number[];
}

/** From zero, as bars need. */
export function linearAxis(max: number, maxTicks: number): Axis {
  const step = roundStep((max || 1) / maxTicks);
  const end = Math.ceil((max || 1) / step) * step;
  return { scale: "linear", domain: [0, end], ticks: multiples(step, 0, end) };
}

/** Covers the values, with a margin that is a share of the axis's length on each side. */
export function logAxis(values: number[], maxTicks: number, margin = 0.05): Axis {
  const [min, max] = [Math.min(...values), Math.max(...values)];
  const room = Math.max(max / min, 2) ** margin;
  const domain: [number, number] = [min / room, max * room];
  return { scale: "log", domain, ticks: logTicks(domain, Math.max(maxTicks, 3)) };
}

/** For things numbered from 1 to `count`, evenly spaced. */
export function ordinalAxis(count: number, maxTicks: number): Axis {
  const step = Math.ceil(count / Math.max(1, Math.floor(maxTicks)));
  const ticks = multiples(step, 0, count - 1).map((offset) => offset + 1);
  return { scale: "linear", domain: [0.5, count + 0.5], ticks };
}

/** How far along an axis a value lies, from 0 to 100. */
export function percentAlong({ scale, domain: [low, high] }: Axis, value: number): number {
  const at = scale === "log" ? Math.log : (plain: number) => plain;
  return (100 * (at(value) - at(low))) / (at(high) - at(low));
}

function logTicks([low, high]: [number, number], maxTicks: number): number[] {
  if (high / low < 5) return multiples(roundStep((high - low) / maxTicks), low, high);
  const first = Math.floor(Math.log10(low));
  const powers = Array.from(
    { length: Math.ceil(Math.log10(high)) - first + 1 },
    (_, i) => 10 ** (first + i),
  );
  const ticksAt = (digits: number[]) =>
    powers
      .flatMap((power) => digits.map((digit) => digit * power))
      .filter((tick) => tick >= low && tick <= high);
  const fitting = [
    [1, 2, 5],
    [1, 3],
  ]
    .map(ticksAt)
    .find((ticks) => ticks.length <= maxTicks);
  const decades = ticksAt([1]);
  return (
    fitting ?? decades.filter((_, index) => index % Math.ceil(decades.length / maxTicks) === 0)
  );
}

function roundStep(atLeast: number): number {
  const power = 10 ** Math.floor(Math.log10(atLeast));
  return power * ([1, 2, 5].find((digit) => digit * power >= atLeast) ?? 10);
}

function multiples(step: number, low: number, high: number): number[] {
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}
