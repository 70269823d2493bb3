import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";

import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Hint } from "@/shared/components/hint";
import { Caution } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { grouped } from "@/shared/lib/lists";

import { BudgetBadge, PriceFigure } from "../components/marks";
import classes from "../readiness.module.css";
import type { Replacement, SystemDetail } from "../types";
import { ROLES } from "../wording";
import { FIGURES, Measure } from "./cost-section";

const PLACES = ["First choice", "Runner-up"];

const COLUMNS: Column<Replacement>[] = [
  {
    key: "algorithm",
    label: "Replacement",
    render: ({ algorithm, rank, role, replaces, smallest, reason, configuration, cost }) => (
      <>
        <Text span inherit fw={600}>
          <Hint label={[reason, cost.caution, ...cost.notes, configuration].join(" ")}>
            {algorithm}
          </Hint>
        </Text>
        <Detail>
          {rank === 1
            ? `${ROLES[role]}: first choice`
            : (PLACES[rank - 1] ?? (smallest ? "Smallest" : `Choice ${rank}`))}
          , for {replaces}
        </Detail>
      </>
    ),
  },
  ...FIGURES.map(([key, label]): Column<Replacement> => ({
    key,
    label,
    numeric: true,
    render: ({ cost }) => (
      <div className={classes.figure}>
        <PriceFigure price={cost[key]} />
      </div>
    ),
  })),
  {
    key: "monthly_bytes",
    label: "Fleet's data a month",
    numeric: true,
    render: ({ monthly_bytes }) => <PriceFigure price={monthly_bytes} />,
  },
  {
    key: "budgets",
    label: "Budgets",
    render: ({ cost: { budgets } }) => (
      <Group gap={4} miw={130} maw={230}>
        {budgets.map((check) => (
          <BudgetBadge key={check.budget} check={check} brief />
        ))}
      </Group>
    ),
  },
];

export function ReplacementsSection({ system }: { system: SystemDetail }) {
  const [all, setAll] = useState(false);
  const { replacements, wanted_runs, rules, policy } = system;
  const standIn = system.assessment.cost?.stand_in;
  const shown = replacements.filter(
    ({ rank, smallest }) => all || smallest || rank <= PLACES.length,
  );
  // Columns that would hold only dashes. The Answer tab says why.
  const empty: Record<string, boolean> = {
    peak_cores: system.form.peak_handshakes === null,
    energy_mj: shown.every(({ cost }) => cost.energy_mj.text === null),
    monthly_bytes: system.form.daily_handshakes === null,
    budgets: shown.every(({ cost }) => cost.budgets.length === 0),
  };
  const toggle = grouped(replacements, ({ rank }) => rank).length > PLACES.length && (
    <Button variant="default" size="xs" onClick={() => setAll(!all)}>
      {all ? "Show the shortlist" : `Show all ${replacements.length}`}
    </Button>
  );
  return (
    <Section
      title="Replacements"
      description={`These are the algorithms that ${policy.title} allows. Each row shows what that change alone adds to a handshake.`}
      actions={toggle}
    >
      <Stack gap="sm">
        {wanted_runs
          .filter(({ scope }) => scope === "shortlist")
          .map((run) => (
            <Measure key={run.description} wanted={run} label="Measure this" />
          ))}
        {standIn && <Caution>{standIn}</Caution>}
        <DataTable
          label="Replacements"
          columns={COLUMNS.filter(({ key }) => !empty[key])}
          items={shown}
          keyOf={({ algorithm }) => algorithm}
          toneOf={({ rank }) => (rank === 1 ? "baseline" : undefined)}
        />
        {wanted_runs
          .filter(({ scope }) => all && scope === "others")
          .map((run) => (
            <Measure key={run.description} wanted={run} label="Measure these too" />
          ))}
        <Text size="xs" c="dimmed">
          {rules.ranking}
        </Text>
      </Stack>
    </Section>
  );
}
