import { Badge, Text } from "@mantine/core";

import type { Comparison, ComparedPrimitive } from "@/api/types";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Hint, Missing } from "@/shared/components/hint";
import {
  AlgorithmButton,
  CodePath,
  ProvisionalBadge,
  WarningsButton,
} from "@/shared/components/marks";
import { duration, durationInterval, exact, size } from "@/shared/lib/format";
import { securityLabel, STANDARD_LABELS } from "@/shared/lib/labels";

import type { Point } from "../chart-data";
import { figureOf, operationsIn, whyNoInterval } from "../measures";
import { RatioCell } from "./ratio-cell";

interface Props {
  comparison: Comparison;
  points: Point[];
  onOpen: (entry: ComparedPrimitive) => void;
}

export function EntriesTable({ comparison, points, onOpen }: Props) {
  const { measure, kind, statistic, equivalence_margin } = comparison;
  const isSum = operationsIn(measure, kind).length > 1;
  const versus = (entry: ComparedPrimitive) => figureOf(entry, measure).versus_baseline;

  const columns: Column<Point>[] = [
    {
      key: "algorithm",
      label: "Algorithm",
      sortBy: ({ entry }) => entry.algorithm,
      render: ({ entry, where }) => (
        <>
          <AlgorithmButton of={entry} onClick={() => onOpen(entry)} />
          <Detail>
            <Text span inherit pl={16}>
              {where}
            </Text>
            {entry.notes.length > 0 && (
              <>
                {" "}
                ·{" "}
                <Text span inherit c="var(--caution)">
                  <Hint label={entry.notes.join(" ")}>note</Hint>
                </Text>
              </>
            )}
          </Detail>
        </>
      ),
    },
    {
      key: "time",
      label: isSum ? `Sum of ${statistic}s` : `Time (${statistic})`,
      numeric: true,
      sortBy: ({ ns }) => ns,
      render: ({ ns, interval, entry }) => (
        <>
          <Text inherit fw={600}>
            {duration(ns)}
          </Text>
          <Detail>
            {interval ? durationInterval(interval, ns) : <Missing reason={whyNoInterval(entry)} />}
          </Detail>
        </>
      ),
    },
    {
      key: "ratio",
      label: "Against the baseline",
      hint: `A paired ratio compares the two within each repetition, so drift in the machine's speed cancels. “Equivalent” means within ${exact(equivalence_margin * 100)}%.`,
      numeric: true,
      sortBy: ({ entry }) => versus(entry)?.ratio ?? 1,
      render: ({ entry }) => {
        const ratio = versus(entry);
        return ratio ? <RatioCell ratio={ratio} /> : <Badge variant="filled">Baseline</Badge>;
      },
    },
    {
      key: "peer",
      label: "Like for like",
      hint: "The ratio to the fastest classical algorithm shown that has the same security strength and ran on the same machine.",
      numeric: true,
      sortBy: ({ entry }) => entry.peer?.ratio.ratio ?? null,
      render: ({ entry: { peer, generation } }) =>
        peer ? (
          <>
            <RatioCell ratio={peer.ratio} />
            <Detail>
              <span style={{ fontVariantNumeric: "normal" }}>
                vs {peer.algorithm} ({peer.implementation})
              </span>
            </Detail>
          </>
        ) : (
          <Missing
            reason={
              generation === "classical"
                ? "It is classical itself."
                : "No comparable classical contender of this strength is in this view."
            }
          />
        ),
    },
    {
      key: "bytes",
      label: "Wire bytes",
      hint: `The public key plus the ${kind === "kem" ? "ciphertext" : "signature"}.`,
      numeric: true,
      sortBy: ({ entry }) => entry.wire_bytes,
      render: ({ entry }) =>
        entry.wire_bytes === null ? (
          <Missing reason="The algorithm is not in pqlab's catalog." />
        ) : (
          <>
            {size(entry.wire_bytes, entry.size_is_maximum)}
            <Detail>
              {exact(entry.public_key_bytes ?? 0)} + {exact(entry.output_bytes ?? 0)}
            </Detail>
          </>
        ),
    },
    {
      key: "security",
      label: "Security",
      hint: "NIST's post-quantum category, from 1 to 5, and the standard's status. A quantum computer breaks the classical schemes, so they have no category.",
      sortBy: ({ entry }) => entry.security_category,
      render: ({ entry }) => (
        <>
          {securityLabel(entry)}
          <Detail>{entry.standard_status && STANDARD_LABELS[entry.standard_status]}</Detail>
        </>
      ),
    },
    {
      key: "path",
      label: "Code path",
      sortBy: ({ entry }) => entry.code_path,
      render: ({ entry }) => <CodePath path={entry.code_path} />,
    },
    {
      key: "evidence",
      label: "Evidence",
      hint: "Where the figure comes from. For a sum, n counts the samples of the operation that has fewest.",
      sortBy: ({ entry }) => entry.warnings.length,
      render: ({ entry }) => (
        <>
          {entry.provisional ? <ProvisionalBadge /> : entry.evidence}
          {entry.run_id !== null && (
            <Text span fz={12} c="dimmed">
              {" "}
              in run {entry.run_id}
            </Text>
          )}
          <Detail>
            {samples(figureOf(entry, measure).n)}
            {entry.warnings.length > 0 && " · "}
            <WarningsButton warnings={entry.warnings} onClick={() => onOpen(entry)} />
          </Detail>
        </>
      ),
    },
  ];
  return (
    <DataTable
      label="Contenders"
      columns={columns}
      items={points}
      keyOf={({ entry }) => entry.key}
      defaultSort="time"
      toneOf={({ entry, isBaseline }) =>
        isBaseline ? "baseline" : entry.provisional ? "provisional" : undefined
      }
    />
  );
}

function samples(n: number | null): string {
  return n === null ? "n not given" : `n = ${exact(n)}`;
}
