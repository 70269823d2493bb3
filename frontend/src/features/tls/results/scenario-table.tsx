import { UnstyledButton } from "@mantine/core";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { duration } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/url-state";

import type { Answer, Entry, Scenario } from "../types";
import { absenceOf, againstBaseline, figureName, shortfallOf, signed } from "../wording";
import { entryFor } from "./findings";
import type { View } from "./view";

const TOPIC_LABELS = {
  key_exchange: "Key exchange",
  certificates: "Certificates",
  library: "Library",
};

export function ScenarioTable({ view: { analysis, scenario: chosen } }: { view: View }) {
  const [, update] = useUrlState();
  const topics = (Object.keys(TOPIC_LABELS) as Answer["topic"][]).filter((topic) =>
    analysis.scenarios.some((each) => entryFor(each, topic)),
  );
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
      render: ({ statistic, measure }) => <Detail>{figureName(statistic, measure)}</Detail>,
    },
    {
      key: "baseline",
      label: "Baseline",
      numeric: true,
      render: ({ entries }) => <Time entry={entries.find(({ is_baseline }) => is_baseline)} />,
    },
    ...topics.map(answerColumn),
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

/** A change can save time on one stack and cost CPU on another, so both are shown. */
function serverCpuOf({ figures }: Entry): string | null {
  const versus = figures.find(({ measure }) => measure === "server_cpu")?.versus_baseline;
  const isClear = versus?.verdict === "slower" || versus?.verdict === "faster";
  return isClear ? `server CPU ${signed(versus.difference_ns ?? 0, duration)}` : null;
}

function answerColumn(topic: Answer["topic"]): Column<Scenario> {
  return {
    key: topic,
    label: TOPIC_LABELS[topic],
    hint: "The time that is added to the baseline when only this is changed.",
    numeric: true,
    render: (scenario) => {
      const entry = entryFor(scenario, topic);
      if (!entry) return <Missing reason="Nothing here has been compared." />;
      const words = absenceOf(entry) ?? againstBaseline(entry);
      const names = {
        key_exchange: entry.kex,
        certificates: entry.sig,
        library: entry.implementation,
      };
      return (
        <>
          {entry.versus_baseline?.verdict === "slower" ? <strong>{words}</strong> : words}
          <Detail>{[names[topic], shortfallOf(entry)].filter(Boolean).join(", ")}</Detail>
          <Detail>{serverCpuOf(entry)}</Detail>
        </>
      );
    },
  };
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
