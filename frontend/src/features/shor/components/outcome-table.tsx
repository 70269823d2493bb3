import { Button, Group, Text } from "@mantine/core";
import { useState } from "react";

import { DataTable, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { exact, plural } from "@/shared/lib/format";

import type { Outcome, ShorRow } from "../types";
import { product } from "../wording";

const FIRST_SHOWN = 12;
const SHOWN_PER_CLICK = 100;

function columns({ base, modulus, counting_qubits }: ShorRow): Column<Outcome>[] {
  const number = (key: string, label: string, of: (each: Outcome) => number) => ({
    key,
    label,
    numeric: true,
    sortBy: of,
    render: (each: Outcome) => exact(of(each)),
  });
  return [
    number("value", "Value", (each) => each.value),
    number("shots", "Shots", (each) => each.count),
    {
      ...number("expected", "Expected", (each) => each.expected_count),
      hint: "The number of shots that exact theory gives this value.",
      render: (each) => each.expected_count.toFixed(1),
    },
    {
      ...number("phase", "Phase", (each) => each.phase),
      hint: `The value divided by 2^${counting_qubits}.`,
      render: (each) => each.phase.toFixed(4),
    },
    {
      ...number("period", "Candidate period", (each) => each.candidate_period),
      hint: `The denominator r of the nearest fraction with r under ${modulus}.`,
      render: (each) =>
        each.value ? each.candidate_period : <Missing reason="A phase of 0 fits every period." />,
    },
    {
      key: "valid",
      label: "Valid",
      hint: `Whether ${base}^r is 1 modulo ${modulus}.`,
      render: (each) => (each.valid ? "yes" : "no"),
    },
    {
      key: "factors",
      label: "Factors",
      render: ({ factors }) => (
        <Text inherit fw={factors.length ? 600 : 400} c={factors.length ? "var(--good)" : "dimmed"}>
          {product(factors) || "none"}
        </Text>
      ),
    },
  ];
}

export function OutcomeTable({ row }: { row: ShorRow }) {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  const shown = row.outcomes.slice(0, limit);
  const others = (row.distinct_outcomes ?? 0) - shown.length;
  const shots = row.shots - shown.reduce((sum, each) => sum + each.count, 0);
  return (
    <>
      <DataTable
        label="Outcomes"
        columns={columns(row)}
        items={shown}
        keyOf={(each) => each.value}
      />
      {others > 0 && (
        <Group mt="sm" justify="space-between">
          <Text size="sm" c="dimmed">
            And {plural(others, "rarer value")}, in {plural(shots, "shot")}.
          </Text>
          {shown.length < row.outcomes.length && (
            <Button variant="default" size="xs" onClick={() => setLimit(limit + SHOWN_PER_CLICK)}>
              Show more
            </Button>
          )}
        </Group>
      )}
    </>
  );
}
