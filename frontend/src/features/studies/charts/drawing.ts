/** Turns an exhibit into marks at data coordinates, which one component then draws. */

import { linearAxis, logAxis, type Axis } from "@/shared/lib/axis";

import type { Cell, Exhibit, Value } from "../types";

const COLOURS = ["#3b74e8", "#ec7a1c", "#0fa085", "#c850c8", "#c9a20a", "#6f7d92", "#e2574c"];
// Values that span more than this are drawn on a log scale.
const WIDE = 50;

export interface Mark {
  x: number;
  y: number;
  colour: string;
  published: boolean;
  title: string;
  value: Value;
}

export interface Drawing {
  /** Ours and the published marks of each series, in order. */
  series: Mark[][];
  key: [label: string, colour: string][];
  x: Axis;
  y: Axis;
  xTitle: string;
  yTitle?: string;
  /** For bars and boxes, which lie at y = 0, 1, 2 and so on. */
  categories?: string[];
}

const SIDES = ["ours", "published"] as const;
const colourOf = (index: number) => COLOURS[index % COLOURS.length] ?? "";

export function drawingOf(exhibit: Exhibit, width: number): Drawing {
  if (exhibit.chart === "scatter") return scatter(exhibit, width);
  const lines = exhibit.chart === "lines";
  const shown = exhibit.columns
    .map((label, column) => ({ label, column }))
    .filter(({ column }) => exhibit.rows.some((row) => hasValue(row.cells[column])));
  const series = shown.flatMap(({ label, column }, order) =>
    SIDES.map((side) =>
      exhibit.rows.flatMap((row, index): Mark[] => {
        const value = row.cells[column]?.[side];
        if (!value || value.value === null) return [];
        const slot = index * shown.length + order;
        const [x, y] = lines ? [row.x ?? 0, value.value] : [value.value, slot];
        const title = `${row.label}, ${label}: ${value.text} (${value.evidence})`;
        return [{ x, y, colour: colourOf(order), published: side === "published", title, value }];
      }),
    ),
  );
  const values = series.flat().flatMap(({ value }) => extent(value, exhibit.chart === "boxes"));
  const unit = exhibit.rows[0]?.cells[0]?.unit ?? "";
  const name = shown.length === 1 && exhibit.chart !== "boxes" ? shown[0]?.label : "";
  const key: Drawing["key"] =
    shown.length > 1 ? shown.map(({ label }, order) => [label, colourOf(order)]) : [];
  if (lines) {
    const [x, y] = [
      axis(
        exhibit.rows.map((row) => row.x ?? 0),
        width / 90,
      ),
      axis(values, 6),
    ];
    const xTitle = titled(exhibit.x_title, "", x);
    return { series, key, x, y, xTitle, yTitle: titled(name, unit, y) };
  }
  const categories = exhibit.rows.flatMap((row) =>
    shown.map((_, order) => (order === 0 ? row.label : "")),
  );
  const x = axis(values, width / 130);
  const y: Axis = {
    scale: "linear",
    domain: [-0.6, categories.length - 0.4],
    ticks: categories.map((_, index) => index),
  };
  return { series, key, x, y, xTitle: titled(name, unit, x), categories };
}

/** Coloured by the first part of a row's label, which is its first axis. */
function scatter({ rows, columns }: Exhibit, width: number): Drawing {
  const groupOf = (label: string) => label.split(", ")[0] ?? "";
  const groups = [...new Set(rows.map(({ label }) => groupOf(label)))];
  const series = SIDES.map((side) =>
    rows.flatMap(({ label, cells }): Mark[] => {
      const [x, y] = [cells[0]?.[side], cells[1]?.[side]];
      if (!x || !y || x.value === null || y.value === null) return [];
      return [
        {
          x: x.value,
          y: y.value,
          colour: colourOf(groups.indexOf(groupOf(label))),
          published: side === "published",
          title: `${label}: ${x.text}, ${y.text} (${y.evidence})`,
          value: y,
        },
      ];
    }),
  );
  const marks = series.flat();
  const x = axis(
    marks.map((mark) => mark.x),
    width / 90,
  );
  const y = axis(
    marks.flatMap((mark) => extent(mark.value, false)),
    6,
  );
  return {
    series,
    key: groups.map((group, index) => [group, colourOf(index)]),
    x,
    y,
    xTitle: titled(columns[0], rows[0]?.cells[0]?.unit, x),
    yTitle: titled(columns[1], rows[0]?.cells[1]?.unit, y),
  };
}

function hasValue(cell: Cell | undefined): boolean {
  return Boolean(cell?.ours ?? cell?.published);
}

function extent({ value, box }: Value, boxed: boolean): number[] {
  return [value ?? 0, ...((boxed && box) || [])];
}

function axis(values: number[], ticks: number): Axis {
  const [least, most] = [Math.min(...values), Math.max(...values, 0)];
  const count = Math.max(2, ticks);
  return least > 0 && most / least > WIDE ? logAxis(values, count) : linearAxis(most * 1.02, count);
}

function titled(name: string | null | undefined, unit: string | undefined, on: Axis): string {
  return [name, unit, on.scale === "log" && "log scale"].filter(Boolean).join(", ");
}
