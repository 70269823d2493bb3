import { Text } from "@mantine/core";
import type { ReactNode } from "react";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { DetailsButton, ProvisionalBadge, WarningsButton } from "@/shared/components/marks";
import { duration, durationInterval, exact, significant, sizeText } from "@/shared/lib/format";
import { MEDIAN_HINT } from "@/shared/lib/labels";
import { unbroken } from "@/shared/lib/unbroken";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import type { Measure, Timing, HandshakeMeasurement, HandshakeRow } from "../types";
import { absenceOf, labelOf, reasonOf, scenarioOf, shortfallOf } from "../wording";

interface Props {
  measurements: HandshakeMeasurement[];
  measure: Measure;
  withScenario: boolean;
}

export function CellsTable({ measurements, measure, withScenario }: Props) {
  const [, open] = useOpenMeasurement();

  function time(statistic: "median" | "mean" | "p95" | "p99", label: string) {
    const field = statistic === "median" ? "median_over_repetitions" : statistic;
    const intervalOf = (timing: Timing) => (field === "p99" ? null : timing[`${field}_ci95_ns`]);
    const hint = statistic === "median" ? MEDIAN_HINT : "Its 95% interval is shown below it.";
    return {
      key: statistic,
      label,
      hint: statistic === "p99" ? undefined : hint,
      numeric: true,
      sortBy: ({ row }) => row[measure]?.[`${field}_ns`] ?? null,
      render: ({ row }) => {
        const timing = row[measure];
        if (!timing) return <NoValue row={row} field={measure} />;
        const [value, interval] = [timing[`${field}_ns`], intervalOf(timing)];
        return (
          <>
            <Text span inherit fw={statistic === "median" ? 600 : undefined}>
              {duration(value)}
            </Text>
            <Detail>{interval && durationInterval(interval, value)}</Detail>
          </>
        );
      },
    } satisfies Column<HandshakeMeasurement>;
  }

  const columns: Column<HandshakeMeasurement>[] = [
    {
      key: "contender",
      label: "Contender",
      sortBy: ({ row }) => labelOf(row),
      render: ({ id, row, provisional }) => (
        <div style={{ whiteSpace: "normal", minWidth: 136 }}>
          <DetailsButton onClick={() => open(id)}>{unbroken(labelOf(row))}</DetailsButton>
          <Detail>
            {withScenario && scenarioOf(row)} {provisional && <ProvisionalBadge />}{" "}
            <WarningsButton warnings={row.warnings} onClick={() => open(id)} />
          </Detail>
        </div>
      ),
    },
    {
      ...time("median", "Median"),
      takeOver: ({ row }) =>
        absenceOf(row) && (
          <Text inherit c={row.status === "failed" ? "var(--mantine-color-error)" : "dimmed"}>
            <strong>{absenceOf(row)}:</strong> {reasonOf(row)}
          </Text>
        ),
    },
    time("mean", "Mean"),
    time("p95", "p95"),
    time("p99", "p99"),
    {
      key: "completed",
      label: "Completed",
      hint: "How many of the attempted connections completed. A failed one is not retried.",
      numeric: true,
      sortBy: ({ row }) => (row.attempted > 0 ? row.completed / row.attempted : null),
      render: ({ row }) => (
        <Text
          component="div"
          inherit
          c={shortfallOf(row) ? "var(--mantine-color-error)" : undefined}
        >
          {exact(row.completed)} of {exact(row.attempted)}
          <Detail>{row.timed_out > 0 && `${exact(row.timed_out)} timed out`}</Detail>
        </Text>
      ),
    },
    twoFigures(
      "Per second",
      "Connections completed each second by all clients together, including the download. The payload's throughput is shown below it.",
      ["handshakes_per_second", significant],
      ["bytes_per_second", (rate) => `${sizeText(rate)}/s`],
    ),
    twoFigures(
      "Server CPU",
      "The server's mean CPU time for a whole connection. The client's is shown below it.",
      ["server_cpu_ns", (ns) => duration(ns)],
      ["client_cpu_ns", (ns) => `client ${duration(ns)}`],
    ),
    twoFigures(
      "Server bytes",
      "The bytes that the server sends in one handshake. The client's are shown below it.",
      ["server_bytes", exact],
      ["client_bytes", (bytes) => `client ${exact(bytes)}`],
    ),
  ];
  return (
    <DataTable
      label="Cells"
      columns={columns}
      items={measurements}
      keyOf={({ id }) => id}
      toneOf={({ row }) => (row.status === "failed" ? "failed" : undefined)}
    />
  );
}

type NumberField = {
  [Field in keyof HandshakeRow]: HandshakeRow[Field] extends number | null ? Field : never;
}[keyof HandshakeRow];
type Figure = [field: NumberField, format: (value: number) => string];

function twoFigures(
  label: string,
  hint: string,
  top: Figure,
  under: Figure,
): Column<HandshakeMeasurement> {
  const show = (row: HandshakeRow, [field, format]: Figure): ReactNode =>
    row[field] === null ? <NoValue row={row} field={field} /> : format(row[field]);
  return {
    key: top[0],
    label,
    hint,
    numeric: true,
    sortBy: ({ row }) => row[top[0]],
    render: ({ row }) => (
      <>
        {show(row, top)}
        <Detail>{show(row, under)}</Detail>
      </>
    ),
  };
}

function NoValue({ row, field }: { row: HandshakeRow; field: string }) {
  return <Missing reason={row.missing[field] ?? "It was not recorded."} />;
}
