import { FAINT_INK, INK } from "@/shared/lib/chart-style";

import type { Drawing } from "./drawing";
import { Diamond } from "./marks";

const LINE = 20;

interface Item {
  label: string;
  /** Null for the published values' diamond. */
  colour: string | null;
  x: number;
  y: number;
}

/** The key is part of the picture, so that an exported chart explains itself. */
export function keyLayout({ key, series }: Drawing, width: number) {
  const marks = series.flat();
  const ours = marks.find(({ published }) => !published);
  const entries: [string, string | null][] = [...key];
  if (key.length === 0 && ours) entries.push(["Ours", ours.colour]);
  if (marks.some(({ published }) => published)) entries.push(["Published", null]);
  const items: Item[] = [];
  let [x, y] = [8, LINE / 2];
  for (const [label, colour] of entries) {
    const length = 34 + 6.5 * label.length;
    if (x > 8 && x + length > width) [x, y] = [8, y + LINE];
    items.push({ label, colour, x, y });
    x += length;
  }
  return { items, height: y + LINE };
}

export function Key({ items }: { items: Item[] }) {
  return items.map(({ label, colour, x, y }) => (
    <g key={`${x} ${y}`}>
      {colour ? <circle cx={x} cy={y} r={5} fill={colour} /> : <Diamond x={x} y={y} colour={INK} />}
      <text x={x + 11} y={y + 4} fontSize={12} fill={FAINT_INK}>
        {label}
      </text>
    </g>
  ));
}
