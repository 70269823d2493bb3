import { Paper, SimpleGrid, Text } from "@mantine/core";

import { Headline } from "@/shared/components/headline";
import { exact, significant } from "@/shared/lib/format";

import type { ShorRow } from "../types";
import { percent, product } from "../wording";

/** What a finished row found, and its success rate beside the exact one. */
export function Verdict({ row }: { row: ShorRow }) {
  const { factors, modulus, base, period, success_rate_ci95 } = row;
  const figures = [
    {
      label: "Shots that succeeded",
      value: percent(row.success_rate ?? 0),
      detail: `${exact(row.successes ?? 0)} of ${exact(row.shots)}; 95%: ${success_rate_ci95?.map(percent).join("–")}`,
    },
    {
      label: "Exact theory",
      value: percent(row.theoretical_success_rate ?? 0),
      detail: `for the true period of ${period}`,
    },
    { label: "Qubits", value: row.qubits, detail: `${row.form} form, no noise` },
    {
      label: "Simulated in",
      value: `${significant(row.simulation_seconds ?? 0)} s`,
      detail: row.simulator,
    },
  ];
  return (
    <div>
      <Headline>
        {factors?.length
          ? `${modulus} = ${product(factors)}, from the base ${base}.`
          : `No shot factored ${modulus}.`}
      </Headline>
      <Text mt="xs" mb="md">
        {row.explanation ??
          "A shot succeeds when its own candidate period is valid and gives a factor."}
      </Text>
      <SimpleGrid type="container" cols={{ base: 2, "700px": 4 }} spacing="xs">
        {figures.map(({ label, value, detail }) => (
          <Paper key={label} bg="var(--tint)" px="sm" py="xs">
            <Text size="xs" c="dimmed">
              {label}
            </Text>
            <Text fz={20} fw={650}>
              {value}
            </Text>
            <Text size="xs" c="dimmed">
              {detail}
            </Text>
          </Paper>
        ))}
      </SimpleGrid>
    </div>
  );
}
