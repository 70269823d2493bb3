import type { ReactNode } from "react";

import { FAINT_INK, HALO, INK } from "@/shared/lib/chart-style";
import { nearestEdge, placeLabels } from "@/shared/lib/place-labels";
import { textWidth } from "@/shared/lib/text-width";

import { Mark } from "./frame";
import type { Scales } from "./plot";

const FONT_SIZE = 11.5;

export interface LabelledPoint {
  key: string;
  x: number;
  y: number;
  label: string;
  /** Its figures, in words. */
  description: string;
  /** Its label is placed before those of the others. */
  leads?: boolean;
  /** Drawn around the origin. */
  symbol: ReactNode;
  onOpen: () => void;
}

/** The points of a `Plot`, each named where there is room. */
export function LabelledPoints({ points, scales }: { points: LabelledPoint[]; scales: Scales }) {
  const { x, y, area } = scales;
  const pins = points
    .toSorted((a, b) => a.x - b.x || a.y - b.y)
    .map((point) => ({
      ...point,
      x: x(point.x),
      y: y(point.y),
      labelWidth: textWidth(point.label, FONT_SIZE) + 4,
    }));
  const boxes = placeLabels(pins, area);
  const unlabelled = boxes.filter((box) => box === null).length;
  return (
    <g fontSize={FONT_SIZE}>
      {pins.map((pin, index) => {
        const edge = boxes[index]?.distant && nearestEdge(boxes[index], pin);
        return (
          edge && (
            <path
              key={pin.key}
              d={`M${pin.x},${pin.y}L${edge.x},${edge.y}`}
              stroke={FAINT_INK}
              strokeWidth={0.7}
            />
          )
        );
      })}
      {pins.map((pin, index) => {
        const box = boxes[index];
        return (
          <Mark key={pin.key} label={pin.description} hasText={Boolean(box)} onOpen={pin.onOpen}>
            <g transform={`translate(${pin.x} ${pin.y})`}>{pin.symbol}</g>
            {box && (
              <text
                x={box.x + 2}
                y={box.y + box.height / 2}
                dominantBaseline="central"
                fill={INK}
                {...HALO}
                strokeWidth={3}
              >
                {pin.label}
              </text>
            )}
          </Mark>
        );
      })}
      {unlabelled > 0 && (
        <text x={area.x + area.width} y={area.y - 6} textAnchor="end" fill={FAINT_INK}>
          {unlabelled} unlabelled: point to one for its name
        </text>
      )}
    </g>
  );
}
