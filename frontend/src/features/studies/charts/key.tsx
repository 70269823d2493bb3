import { FAINT_INK, INK } from "@/shared/lib/chart-style";
import { distinct } from "@/shared/lib/lists";
import { textWidth } from "@/shared/lib/text-width";

import type { Drawing } from "./drawing";
import type { Ink } from "./inks";
import { Diamond, Dot } from "./marks";

const LINE = 20;
const PLAIN: Ink = { colour: FAINT_INK, opacity: 1 };

interface Entry {
  label: string;
  /** Null for the published values' diamond. */
  ink: Ink | null;
  hollow?: boolean;
}

type Item = Entry & { x: number; y: number };

/** The key is part of the picture, so that an exported chart explains itself. */
export function keyLayout({ key, series }: Drawing, width: number) {
  const marks = series.flat();
  const ours = marks.filter(({ published }) => !published);
  const entries: Entry[] = key.map(([label, ink]) => ({ label, ink }));
  if (key.length === 0 && ours[0]) {
    const oneColour = distinct(ours.map(({ ink }) => ink.colour)).length === 1;
    const measured = ours.some(({ value }) => value.evidence === "measured");
    entries.push({
      label: measured ? "Ours" : "Ours, not measured",
      ink: oneColour ? ours[0].ink : PLAIN,
    });
  }
  if (ours.some(({ value }) => value.evidence === "estimated"))
    entries.push({ label: "Estimated", ink: PLAIN, hollow: true });
  if (ours.length < marks.length) entries.push({ label: "Published", ink: null });
  const items: Item[] = [];
  let [x, y] = [8, LINE / 2];
  for (const entry of entries) {
    const length = 34 + textWidth(entry.label, 12);
    if (x > 8 && x + length - 20 > width) [x, y] = [8, y + LINE];
    items.push({ ...entry, x, y });
    x += length;
  }
  return { items, height: y + LINE };
}

export function Key({ items }: { items: Item[] }) {
  return items.map(({ label, ink, hollow, x, y }) => (
    <g key={`${x} ${y}`}>
      {ink ? (
        <Dot x={x} y={y} r={5} ink={ink} hollow={hollow} />
      ) : (
        <Diamond x={x} y={y} colour={INK} />
      )}
      <text x={x + 11} y={y + 4} fontSize={12} fill={FAINT_INK}>
        {label}
      </text>
    </g>
  ));
}
