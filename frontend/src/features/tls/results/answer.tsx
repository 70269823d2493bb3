import { Group, List, Stack, Text, UnstyledButton } from "@mantine/core";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { ProvisionalBadge } from "@/shared/components/marks";
import { Caution } from "@/shared/components/notes";
import { Card } from "@/shared/components/section";
import { duration, exact, plural, withUnitsAttached } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/url-state";

import { useTlsOptions } from "../api/get-options";
import type { Scenario } from "../types";
import {
  againstBaseline,
  figureName,
  MEASURE_LABELS,
  MEASURE_MEANINGS,
  OPTION_LABELS,
  reasonOf,
} from "../wording";
import { costliest, siteAnswer, troubleOf, withoutCost } from "./findings";
import type { View } from "./view";

const MOST_SCENARIOS_LISTED = 12;

export function Answer({ view }: { view: View }) {
  const { run, job, analysis, scenario } = view;
  const groups = useTlsOptions().data?.key_exchanges;
  const entries = analysis.scenarios.flatMap((each) => each.entries);
  const warned = entries.filter(({ warnings }) => warnings.length > 0).length;
  // A site's refusals are findings, which its own section lists.
  const trouble = troubleOf(
    entries.filter((each) => !analysis.site?.refused_groups.includes(each.kex)),
  );
  const quantumSafe = (name: string) =>
    groups?.some((each) => each.name === name && each.generation !== "classical") ?? false;
  const site =
    analysis.site && groups && siteAnswer(analysis.site, run.spec.target?.host ?? "", quantumSafe);
  const [lead, ...rest] = [site, scenario.headline ?? whyNoHeadline(scenario)].filter(Boolean);
  const options = Object.entries(OPTION_LABELS).flatMap(([name, label]) =>
    run.spec[name as keyof typeof OPTION_LABELS] ? [label] : [],
  );
  const caveats = [
    `${MEASURE_LABELS[analysis.measure]}: ${MEASURE_MEANINGS[analysis.measure]}`,
    analysis.baseline && !analysis.baseline_is_classical && "The baseline is not classical.",
    warned > 0 &&
      `${exact(warned)} of ${plural(entries.length, "cell")} came with warnings, which the table of cells lists.`,
    ...analysis.caveats,
  ].filter((caveat) => typeof caveat === "string");

  return (
    <Card aria-label="Answer">
      <Stack gap="xs">
        <Group gap="xs">
          <Text size="sm" fw={650} c="dimmed">
            {[scenario.label, ...options].join(" · ")}
          </Text>
          {job.provisional && <ProvisionalBadge />}
        </Group>
        <Text fz={{ base: 17, sm: 21 }} fw={600} lh={1.35} lts="-0.012em" c="bright">
          {withUnitsAttached(lead ?? "")}
        </Text>
        {rest.map((sentence) => (
          <Text key={sentence}>{withUnitsAttached(sentence ?? "")}</Text>
        ))}
        {trouble && <Caution>{trouble}</Caution>}
        {analysis.scenarios.length > 1 && analysis.scenarios.length <= MOST_SCENARIOS_LISTED && (
          <ScenarioTable view={view} />
        )}
        <List size="sm" c="dimmed" spacing={2}>
          {caveats.map((caveat) => (
            <List.Item key={caveat}>{caveat}</List.Item>
          ))}
        </List>
      </Stack>
    </Card>
  );
}

function whyNoHeadline({ entries }: Scenario): string {
  if (entries.some(({ box }) => box))
    return "The baseline has no time here, so nothing is compared.";
  const cause = entries.find(({ status }) => status === "failed") ?? entries[0];
  return cause?.error
    ? `No pairing has a time. ${cause.label}: ${reasonOf(cause)}`
    : "No pairing has a time for this measure.";
}

function ScenarioTable({ view: { analysis, scenario: chosen } }: { view: View }) {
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
      render: ({ entries }) => {
        const baseline = entries.find(({ is_baseline }) => is_baseline);
        if (baseline?.value_ns) return duration(baseline.value_ns);
        return <Missing reason={baseline?.error ?? "It has no time here."} />;
      },
    },
    {
      key: "costliest",
      label: "Costliest pairing",
      takeOver: (scenario) => !costliest(scenario) && <Detail>{withoutCost(scenario)}</Detail>,
      render: (scenario) => costliest(scenario)?.label,
    },
    {
      key: "cost",
      label: "Against the baseline",
      numeric: true,
      render: (scenario) => {
        const entry = costliest(scenario);
        return entry && <strong>{againstBaseline(entry)}</strong>;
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
