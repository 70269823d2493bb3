import { Text } from "@mantine/core";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";

import type { ResourceNeed } from "../types";
import { figureText } from "../wording";

const NOT_GIVEN = "No confirmed figure from this source, for this key size.";

function figureColumn(
  key: "logical_qubits" | "physical_qubits" | "toffoli_gates",
  label: string,
  hint: string,
): Column<ResourceNeed> {
  return {
    key,
    label,
    hint,
    numeric: true,
    sortBy: (need) => need[key]?.value ?? null,
    render: ({ [key]: figure }) =>
      figure ? (
        <>
          {figureText(figure)}
          <Detail>{figure.evidence}</Detail>
        </>
      ) : (
        <Missing reason={NOT_GIVEN} />
      ),
  };
}

const COLUMNS: Column<ResourceNeed>[] = [
  {
    key: "model",
    label: "Model",
    render: ({ model, source, assumptions, second_hand }) => (
      <div style={{ whiteSpace: "normal", minWidth: 240, maxWidth: 520 }}>
        <Text inherit fw={600}>
          {model}
        </Text>
        <Detail>
          {assumptions} Source: {source}
          {second_hand && ", partly through secondary sources"}.
        </Detail>
      </div>
    ),
  },
  figureColumn("logical_qubits", "Logical qubits", "Error-free qubits that the algorithm uses."),
  figureColumn("physical_qubits", "Physical qubits", "Real qubits, error correction included."),
  figureColumn("toffoli_gates", "Toffoli gates", "Logical gates, which set the run time."),
  {
    key: "time",
    label: "Run time",
    render: ({ run_time }) => (
      <div style={{ whiteSpace: "normal", minWidth: 130 }}>
        {run_time ?? <Missing reason={NOT_GIVEN} />}
      </div>
    ),
  },
];

export function NeedsTable({ needs }: { needs: ResourceNeed[] }) {
  return <DataTable label="Models" columns={COLUMNS} items={needs} keyOf={(need) => need.model} />;
}
