/** How a TLS contender is drawn: lines in its key exchange's colour, points in its signature's. */

import { Symbols } from "recharts";

import { PAPER } from "@/shared/lib/chart-style";
import { familyColour } from "@/shared/lib/colours";
import { useFamilyOf } from "@/shared/lib/use-family";

const SHAPES = ["circle", "square", "triangle", "diamond", "cross", "star", "wye"] as const;
const DASHES = [undefined, "7 4", "2 3", "12 4", "9 3 2 3", "4 4", "18 3 4 3"];

export const MOST_CONTENDERS = SHAPES.length;
export const CONTENDER_KEY =
  "A line's colour shows the key exchange, and a point's colour shows the signature.";

export interface Contender {
  kex: string;
  sig: string | null;
}

export interface Look {
  line: string;
  point: string;
  shape: (typeof SHAPES)[number];
  dashes: string | undefined;
}

/** Shapes and dashes follow `index`, since contenders share families and often lie on each other. */
export function useContenderLook(): (contender: Contender, index?: number) => Look {
  const familyOf = useFamilyOf();
  return ({ kex, sig }, index = 0) => ({
    line: familyColour(familyOf(kex)),
    point: familyColour(familyOf(sig ?? kex)),
    shape: SHAPES[index % SHAPES.length] ?? "circle",
    dashes: DASHES[index % DASHES.length],
  });
}

/** Around the origin. */
export function ContenderPoint({ look, hollow = false }: { look: Look; hollow?: boolean }) {
  return (
    <Symbols
      type={look.shape}
      cx={0}
      cy={0}
      size={52}
      stroke={look.point}
      strokeWidth={1.5}
      fill={hollow ? PAPER : look.point}
    />
  );
}

/** For a chart's key. */
export function ContenderSample({ look }: { look: Look }) {
  return (
    <svg width={40} height={14} viewBox="-20 -7 40 14" aria-hidden style={{ flex: "none" }}>
      <path strokeDasharray={look.dashes} d="M-20 0h40" stroke={look.line} strokeWidth={2} />
      <ContenderPoint look={look} />
    </svg>
  );
}
