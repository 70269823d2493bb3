import { UnstyledButton } from "@mantine/core";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { duration } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/url-state";

import type { Entry, Scenario } from "../types";
import { againstBaseline, figureName, shortfallOf } from "../wording";
import { costliest, troubleOf } from "./findings";
import type { View } from "./view";

export function ScenarioTable({ view: { analysis, scenario: chosen } }: { view: View }) {
  const [, update] = useUrlState();
  const columns: Column<Scenario>[] = [
    {
      key: "scenario",
      label: "Scenario",
      render: ({ label }) => (
        <UnstyledButton
          fz="inherit"
          fw={600}
          c="var(--mantine-color-anchor)"
          aria-pressed={label === chosen.label}
          onClick={() => update({ scenario: label })}
        >
          {label}
        </UnstyledButton>
      ),
    },
    {
      key: "figure",
      label: "Figure",
      render: ({ statistic }) => <Detail>{figureName(statistic, analysis.measure)}</Detail>,
    },
    {
      key: "baseline",
      label: "Baseline",
      numeric: true,
      render: ({ entries }) => <Time entry={entries.find(({ is_baseline }) => is_baseline)} />,
    },
    {
      key: "costliest",
      label: "Costliest other pairing",
      takeOver: (scenario) =>
        !costliest(scenario) && <Detail>{troubleOf(scenario.entries) ?? "None"}</Detail>,
      render: (scenario) => costliest(scenario)?.label,
    },
    {
      key: "time",
      label: "Its time",
      numeric: true,
      render: (scenario) => <Time entry={costliest(scenario)} />,
    },
    {
      key: "cost",
      label: "Against the baseline",
      numeric: true,
      render: (scenario) => {
        const entry = costliest(scenario);
        const words = entry && againstBaseline(entry);
        return entry?.versus_baseline?.verdict === "slower" ? (
          <strong>{words}</strong>
        ) : (
          <Detail>{words}</Detail>
        );
      },
    },
  ];
  return (
    <DataTable
      label="Scenarios"
      columns={columns}
      items={analysis.scenarios}
      keyOf={({ entries }) => entries[0]?.cell ?? ""}
      toneOf={(scenario) => (scenario === chosen ? "baseline" : undefined)}
    />
  );
}

function Time({ entry }: { entry: Entry | undefined }) {
  if (!entry?.value_ns) return <Missing reason={entry?.error ?? "It has no time here."} />;
  return (
    <>
      {duration(entry.value_ns)}
      <Detail>{shortfallOf(entry)}</Detail>
    </>
  );
}
