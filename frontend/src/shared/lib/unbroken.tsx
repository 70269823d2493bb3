import type { ReactNode } from "react";

import { withUnitsAttached } from "./format";

const JOINED_WORD = /(\S+[-–]\S+)/;
// A longer one would not fit a phone's line.
const LONGEST = 22;

/** A headline whose lines end neither inside ML-KEM-768 or 1.2–1.4×, nor before a unit. */
export function unbroken(sentence: string): ReactNode {
  return withUnitsAttached(sentence)
    .split(JOINED_WORD)
    .map((part, index) =>
      index % 2 === 0 || part.length > LONGEST ? (
        part
      ) : (
        <span key={index} style={{ whiteSpace: "nowrap" }}>
          {part}
        </span>
      ),
    );
}
