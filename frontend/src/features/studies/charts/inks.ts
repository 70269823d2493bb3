import { familyColour, seriesColour } from "@/shared/lib/colours";

export interface Ink {
  colour: string;
  opacity: number;
}

// Series of one family share its colour, and are told apart by how strong it is.
const STRENGTHS = [1, 0.5, 0.25];

/** By family if each series has one, and otherwise in the colours that mean no algorithm. */
export function inksOf(families: (string | null | undefined)[]): Ink[] {
  const repeats = families.map(
    (family, index) => families.slice(0, index).filter((each) => each === family).length,
  );
  const byFamily = families.every(Boolean) && Math.max(...repeats) < STRENGTHS.length;
  return families.map((family, index) =>
    byFamily
      ? { colour: familyColour(family), opacity: STRENGTHS[repeats[index] ?? 0] ?? 1 }
      : { colour: seriesColour(index), opacity: 1 },
  );
}
