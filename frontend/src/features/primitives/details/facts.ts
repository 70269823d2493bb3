import type { MeasurementDetail, PrimitiveRow } from "@/api/types";
import { capitalised, duration, exact, plural, significant, size, when } from "@/shared/lib/format";
import { reported, type Fact } from "@/shared/lib/host-facts";
import { securityLabel, STANDARD_LABELS } from "@/shared/lib/labels";

const STOP_REASONS: Record<NonNullable<PrimitiveRow["stop_reason"]>, string> = {
  iterations: "It reached the number of iterations asked for",
  precise: "The confidence interval was narrow enough",
  time_cap: "It reached the time cap",
  repetition_cap: "It reached the limit on repetitions",
};

export function algorithmFacts(row: PrimitiveRow): Fact[] {
  const bytes = (value: number | null, isMaximum = false) =>
    value === null ? undefined : `${size(value, isMaximum)} bytes`;
  const mean = row.mean_signature_bytes;
  return [
    ["Public key", bytes(row.public_key_bytes)],
    ["Secret key", bytes(row.secret_key_bytes)],
    ["Ciphertext", bytes(row.ciphertext_bytes)],
    ["Shared secret", bytes(row.shared_secret_bytes)],
    ["Signature", bytes(row.signature_bytes, row.signature_varies)],
    ["Mean signature", bytes(mean !== null && row.signature_varies ? Math.round(mean) : null)],
    ["On the wire", bytes(row.wire_bytes, row.signature_varies)],
    ["Security", securityLabel(row)],
    [
      "Status",
      row.standard_status
        ? `${STANDARD_LABELS[row.standard_status]}: ${row.standard}`
        : row.standard,
    ],
    ["Revision", reported(row.revision)],
  ];
}

export function methodFacts({
  row,
  created_at,
  fingerprint,
}: MeasurementDetail<"primitives">): Fact[] {
  const { n, min_ns, max_ns, median_cycles, mean_cycles, source } = row;
  if (source)
    return [
      ["Evidence", `Imported, from line ${source.line} of the file`],
      ["Printed as", `${source.algorithm}, ${source.operation}`],
      ["Run within the file", source.run > 1 ? String(source.run) : undefined],
      ["Iterations", n === null ? null : exact(n)],
      ["Mean cycles", mean_cycles === null ? undefined : significant(mean_cycles)],
      ["OpenSSL's table", row.conditions.openssl_table?.toString()],
      ["Fingerprint", fingerprint],
    ];
  return [
    ["Evidence", `${capitalised(row.evidence)}, ${when(created_at)}`],
    [
      "Samples",
      n === null ? undefined : `${exact(n)} over ${plural(row.repetitions.length, "repetition")}`,
    ],
    ["Pooled median of those", row.median_ns === null ? undefined : duration(row.median_ns)],
    [
      "Range",
      min_ns === null || max_ns === null ? undefined : `${duration(min_ns)} to ${duration(max_ns)}`,
    ],
    [
      "Pooled median cycles",
      median_cycles === null ? undefined : `${significant(median_cycles)} (${row.cycle_counter})`,
    ],
    ["Why it stopped", row.stop_reason ? STOP_REASONS[row.stop_reason] : undefined],
    ...Object.entries(row.conditions).map(([name, value]): Fact => [
      fieldLabel(name),
      String(value),
    ]),
    ["Method version", String(row.method_version)],
    ["Fingerprint", fingerprint],
  ];
}

export function buildFacts({ build, code_path }: PrimitiveRow): Fact[] {
  if (build === null) return [["Library", null]];
  return [
    ["Library", `${build.library} ${build.version}`],
    ["Code path", code_path],
    ["Binding", build.binding ?? undefined],
    ["Classical half", build.classical_half ?? undefined],
    ["Hash back end", build.hash_backend],
    ["AES back end", build.aes_backend],
    ["Random numbers", build.random_backend],
    ["Compiler", build.compiler],
    ["Flags", build.flags],
    ["Source's SHA-256", build.source_sha256 ?? undefined],
    ["Conformance", build.conformance ?? undefined],
    ["SHA-256", reported(build.sha256)],
  ];
}

export function missingFacts(row: PrimitiveRow): Fact[] {
  return Object.entries(row.missing).map(([field, reason]) => [fieldLabel(field), reason]);
}

function fieldLabel(field: string): string {
  return capitalised(field.replace(/_ns$/, "").replace("ci95", "interval").replaceAll("_", " "));
}
