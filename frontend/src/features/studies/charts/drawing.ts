/** Turns an exhibit into marks at data coordinates, which one component then draws. */

import type { Axis } from "@/shared/lib/axis";
import { distinct } from "@/shared/lib/lists";

import type { Cell, Exhibit, Value } from "../types";
import { axisOf, axisTitle, extent } from "./axes";
import { inksOf, type Ink } from "./inks";

// Between one row's bars and the next row's, in bars.
const GROUP_GAP = 0.6;

export interface Datum {
  x: number;
  y: number;
  ink: Ink;
  published: boolean;
  title: string;
  value: Value;
}

export interface Drawing {
  /** Ours and the published marks of each series, in order. */
  series: Datum[][];
  key: [label: string, ink: Ink][];
  x: Axis;
  y: Axis;
  xTitle: string;
  yTitle?: string;
  /** For bars and boxes: the label at each of the y axis's ticks. */
  categories?: string[];
}

const SIDES = ["ours", "published"] as const;

export function drawingOf(exhibit: Exhibit, width: number): Drawing {
  if (exhibit.chart === "scatter") return scatter(exhibit, width);
  const { rows, chart } = exhibit;
  const shown = exhibit.columns
    .map((label, column) => ({ label, column }))
    .filter(({ column }) => rows.some((row) => hasValue(row.cells[column])));
  const inks = inksOf(shown.map(({ column }) => exhibit.families[column]));
  const several = shown.length > 1;
  const inkByRow = !several && chart !== "lines";
  const pitch = shown.length + (several ? GROUP_GAP : 0);
  const series = shown.flatMap(({ label, column }, order) =>
    SIDES.map((side) =>
      rows.flatMap((row, index): Datum[] => {
        const value = row.cells[column]?.[side];
        if (!value || value.value === null) return [];
        const [x, y] =
          chart === "lines" ? [row.x ?? 0, value.value] : [value.value, index * pitch + order];
        const ink = (inkByRow && row.family ? inksOf([row.family])[0] : inks[order])!;
        const title = `${row.label}, ${label}: ${inWords(value)}`;
        return [{ x, y, ink, published: side === "published", title, value }];
      }),
    ),
  );
  const values = series.flat().flatMap(({ value }) => extent(value, chart === "boxes"));
  const unit = rows[0]?.cells[0]?.unit;
  const name = !several && chart !== "boxes" ? shown[0]?.label : null;
  const key: Drawing["key"] = several ? shown.map(({ label }, order) => [label, inks[order]!]) : [];
  if (chart === "lines") {
    const positions = rows.map((row) => row.x ?? 0);
    const [x, y] = [axisOf(positions, width / 90), axisOf(values, 6)];
    const xTitle = axisTitle(exhibit.x_title, "", x);
    return { series, key, x, y, xTitle, yTitle: axisTitle(name, unit, y) };
  }
  const x = axisOf(values, width / 130);
  const y: Axis = {
    scale: "linear",
    domain: [-0.6, (rows.length - 1) * pitch + shown.length - 0.4],
    ticks: rows.map((_, index) => index * pitch + (shown.length - 1) / 2),
  };
  const categories = rows.map(({ label }) => label);
  return { series, key, x, y, xTitle: axisTitle(name, unit, x), categories };
}

/** Coloured by the first part of a row's label, which is its first axis. */
function scatter({ rows, columns }: Exhibit, width: number): Drawing {
  const groupOf = (label: string) => label.split(", ")[0] ?? "";
  const groups = distinct(rows.map(({ label }) => groupOf(label)));
  const inks = inksOf(
    groups.map((group) => {
      const own = rows.filter(({ label }) => groupOf(label) === group);
      const families = distinct(own.map(({ family }) => family));
      return families.length === 1 ? families[0] : null;
    }),
  );
  const series = SIDES.map((side) =>
    rows.flatMap(({ label, cells }): Datum[] => {
      const [x, y] = [cells[0]?.[side], cells[1]?.[side]];
      if (!x || !y || x.value === null || y.value === null) return [];
      return [
        {
          x: x.value,
          y: y.value,
          ink: inks[groups.indexOf(groupOf(label))]!,
          published: side === "published",
          title: `${label}: ${x.text}, ${inWords(y)}`,
          value: y,
        },
      ];
    }),
  );
  const marks = series.flat();
  const [across, up] = [
    marks.map(({ x }) => x),
    marks.flatMap(({ value }) => extent(value, false)),
  ];
  const [x, y] = [axisOf(across, width / 90), axisOf(up, 6)];
  return {
    series,
    key: groups.map((group, index) => [group, inks[index]!]),
    x,
    y,
    xTitle: axisTitle(columns[0], rows[0]?.cells[0]?.unit, x),
    yTitle: axisTitle(columns[1], rows[0]?.cells[1]?.unit, y),
  };
}

function inWords({ text, ci95_text, evidence }: Value): string {
  return `${text} (${evidence}${ci95_text ? `; 95%: ${ci95_text}` : ""})`;
}

function hasValue(cell: Cell | undefined): boolean {
  return Boolean(cell?.ours ?? cell?.published);
}
