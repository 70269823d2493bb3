import { UnstyledButton } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import type { ReactNode } from "react";

import { Tip } from "@/shared/components/hint";
import { percentAlong, type Axis } from "@/shared/lib/axis";
import { FAINT_INK, GRID } from "@/shared/lib/chart-style";
import { capitalised } from "@/shared/lib/format";

import classes from "./row-chart.module.css";

export const ROW_HEIGHT = 26;

/** From a value to an SVG length. */
type Place = (value: number) => string;

export interface ChartRow {
  key: string;
  name: string;
  figures: ReactNode;
  /** The marks in words. */
  description: string;
  draw: (x: Place, span: (from: number, to: number) => string) => ReactNode;
  onClick?: () => void;
}

interface Props {
  label: string;
  rows: ChartRow[];
  axisFor: (maxTicks: number) => Axis;
  formatTick: (value: number) => string;
  axisTitle: string;
}

/** Named rows of marks over one axis. The names are HTML, so long ones wrap and take focus. */
export function RowChart({ label, rows, axisFor, formatTick, axisTitle }: Props) {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const axis = axisFor(Math.max(3, Math.floor(width / 80)));
  const x: Place = (value) => `${percentAlong(axis, value)}%`;
  const span = (from: number, to: number) =>
    `${percentAlong(axis, to) - percentAlong(axis, from)}%`;
  return (
    <div className={classes.chart} role="group" aria-label={label}>
      <div className={classes.rows}>
        {rows.map(({ key, name, figures, description, draw, onClick }) => (
          <div key={key} className={classes.row}>
            <Tip label={capitalised(description)}>
              <UnstyledButton
                className={classes.name}
                c={onClick && "var(--mantine-color-anchor)"}
                style={onClick ? undefined : { cursor: "help" }}
                aria-haspopup={onClick && "dialog"}
                onClick={onClick}
              >
                {name}
              </UnstyledButton>
            </Tip>
            <div className={classes.plot}>
              <svg role="img" width="100%" height={ROW_HEIGHT} overflow="visible" display="block">
                <title>{`${name}: ${description}`}</title>
                {axis.ticks.map((tick) => (
                  <line key={tick} x1={x(tick)} x2={x(tick)} y2="100%" stroke={GRID} />
                ))}
                {draw(x, span)}
              </svg>
            </div>
            <span className={classes.figures}>{figures}</span>
          </div>
        ))}
        <div className={classes.row}>
          <div className={classes.plot} ref={ref}>
            <svg width="100%" height={38} overflow="visible" display="block">
              <g fill={FAINT_INK} fontSize={12} textAnchor="middle">
                {axis.ticks.map((tick) => (
                  <text key={tick} x={x(tick)} y={15}>
                    {formatTick(tick)}
                  </text>
                ))}
                <text x="50%" y={33}>
                  {axisTitle}
                </text>
              </g>
            </svg>
          </div>
        </div>
      </div>
    </div>
  );
}
