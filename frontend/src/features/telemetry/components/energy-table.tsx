import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { DetailsButton, FamilyDot } from "@/shared/components/marks";
import { celsius, duration, joules, watts } from "@/shared/lib/format";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import type { Line } from "../lines";
import type { DeviceUse } from "../types";
import { SIDE_LABELS } from "../wording";
import { Figure, Flags } from "./figures";

type EnergyField =
  "joules_per_operation" | "net_joules_per_operation" | "mean_watts" | "peak_watts";

function energyColumn(field: EnergyField, label: string, hint: string): Column<Line> {
  const format = field.endsWith("watts") ? watts : joules;
  return {
    key: field,
    label,
    hint,
    numeric: true,
    sortBy: ({ use }) => use.energy?.[field] ?? null,
    render: ({ use: { energy, missing } }) => (
      <Figure
        value={energy?.[field]}
        format={format}
        reason={missing[field] ?? missing.energy}
        of={energy}
      />
    ),
  };
}

function stateColumn(
  field: keyof DeviceUse & ("cpu_percent" | "peak_celsius"),
  label: string,
  hint: string,
  format: (value: number) => string,
): Column<Line> {
  return {
    key: field,
    label,
    hint,
    numeric: true,
    sortBy: ({ use }) => use[field],
    render: ({ use }) => <Figure value={use[field]} format={format} reason={use.missing[field]} />,
  };
}

export function EnergyTable({ lines, per }: { lines: Line[]; per: string }) {
  const [, open] = useOpenMeasurement();
  const handshakes = lines.some(({ concurrency }) => concurrency !== null);
  const columns: (Column<Line> | false)[] = [
    {
      key: "name",
      label: handshakes ? "Handshake" : "Operation",
      sortBy: ({ name }) => name,
      render: ({ name, detail, family, measurement }) => (
        <>
          <DetailsButton onClick={() => open(measurement.id)}>
            {family && <FamilyDot family={family} />}
            {name}
          </DetailsButton>
          {detail && <Detail>{detail}</Detail>}
        </>
      ),
    },
    handshakes && { key: "side", label: "Side", render: ({ use }) => SIDE_LABELS[use.side] },
    handshakes && {
      key: "concurrency",
      label: "At once",
      numeric: true,
      sortBy: ({ concurrency }) => concurrency,
      render: ({ concurrency }) => concurrency,
    },
    {
      key: "time",
      label: "Mean time",
      numeric: true,
      sortBy: ({ measurement }) => measurement.row.mean_ns,
      render: ({ measurement: { row } }) => (
        <Figure value={row.mean_ns} format={duration} reason={row.missing.mean_ns} />
      ),
    },
    energyColumn(
      "joules_per_operation",
      "Energy",
      `The total energy that the sensor measured, per ${per}.`,
    ),
    energyColumn(
      "net_joules_per_operation",
      "Net of idle",
      `The energy above idle power, per ${per}.`,
    ),
    energyColumn(
      "mean_watts",
      "Mean power",
      "The mean over the period in which energy was measured.",
    ),
    energyColumn("peak_watts", "Peak power", "The highest single reading."),
    stateColumn(
      "cpu_percent",
      "CPU",
      "100% is every core busy.",
      (value) => `${value.toFixed(0)}%`,
    ),
    lines.some(({ use }) => use.peak_celsius !== null) &&
      stateColumn("peak_celsius", "Peak temperature", "The CPU's highest temperature.", celsius),
    lines.some(({ use }) => use.flags.length > 0) && {
      key: "flags",
      label: "Flags",
      render: ({ use }) => <Flags flags={use.flags} />,
    },
  ];
  return (
    <DataTable
      label="Energy and heat"
      columns={columns.filter((column) => column !== false)}
      items={lines}
      keyOf={({ key }) => key}
      sortParam="energy_sort"
    />
  );
}
