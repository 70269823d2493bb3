import type { Kind, Operation, PrimitiveRow } from "@/api/types";

export const KINDS: Kind[] = ["kem", "signature"];

export const KIND_LABELS: Record<Kind, string> = { kem: "Key exchange", signature: "Signatures" };

export const MEDIAN_HINT =
  "The median over repetitions: the geometric mean of each repetition's median, as in Compare and History. Its 95% interval is shown below it.";

export const OPERATION_LABELS: Record<Operation, string> = {
  keygen: "Key generation",
  encaps: "Encapsulation",
  decaps: "Decapsulation",
  sign: "Signing",
  verify: "Verification",
};

export const STANDARD_LABELS: Record<NonNullable<PrimitiveRow["standard_status"]>, string> = {
  standard: "Standard",
  "pre-standard": "Pre-standard",
  candidate: "Candidate",
  "not-selected": "Not selected",
};

export function securityLabel(
  of: Pick<PrimitiveRow, "security_category" | "classical_bits">,
): string {
  if (of.security_category !== null) return `Category ${of.security_category}`;
  return of.classical_bits === null ? "Unknown" : `${of.classical_bits}-bit classical`;
}

export function whyMissing(row: PrimitiveRow, field: keyof PrimitiveRow): string {
  if (row.missing[field]) return row.missing[field];
  if (field === "median_over_repetitions_ci95_ns") return "Too few repetitions for an interval.";
  if (field === "stdev_ns" && row.n === 1) return "One sample has no spread.";
  return "It was not recorded.";
}
