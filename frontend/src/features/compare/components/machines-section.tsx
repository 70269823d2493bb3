import { Badge, Group, Text } from "@mantine/core";

import type { Comparison, Entry, Ratio } from "@/api/types";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import {
  CodePath,
  FamilyDot,
  ImportedBadge,
  ProvisionalBadge,
  WarningsButton,
} from "@/shared/components/marks";
import { Section } from "@/shared/components/section";
import { duration, durationInterval } from "@/shared/lib/format";

import { machineRows, type MachineCell, type MachineRow } from "../machine-rows";
import { whyNoInterval, withIntervals } from "../measures";
import classes from "./machines-section.module.css";
import { RatioCell } from "./ratio-cell";

interface Props {
  comparison: Comparison;
  quantity: string;
  onOpen: (entry: Entry) => void;
}

export function MachinesSection({ comparison, quantity, onOpen }: Props) {
  const machines = comparison.by_machine?.machines;
  const baseline = comparison.entries.find(({ key }) => key === comparison.baseline);
  if (!machines || !baseline) return null;

  const columns: Column<MachineRow>[] = [
    {
      key: "algorithm",
      label: "Algorithm",
      sortBy: ({ algorithm }) => algorithm,
      render: ({ algorithm, implementation, family, isBaseline }) => (
        <>
          <Text inherit fw={600}>
            <FamilyDot family={family} />
            {algorithm}
          </Text>
          <Detail>
            <Text span inherit pl={16}>
              {implementation}
            </Text>
          </Detail>
          {isBaseline && (
            <Badge variant="filled" size="sm" ml={16} mt={4}>
              Baseline
            </Badge>
          )}
        </>
      ),
    },
    ...machines.map((machine, index): Column<MachineRow> => ({
      key: `on-${machine}`,
      label: machine,
      sortBy: ({ cells }) => cells[index]?.value_ns ?? null,
      render: ({ cells, isBaseline }) => {
        const cell = cells[index];
        if (!cell) return <Missing reason={`It has no time on ${machine} in this view.`} />;
        return (
          <>
            <Time cell={cell} onOpen={() => onOpen(cell.entry)} />
            <div className={classes.ratios}>
              {index > 0 && (
                <Versus
                  name={baseline.machine}
                  ratio={cell.versus_first_machine}
                  lacking={`It has no time on ${baseline.machine} in this view.`}
                />
              )}
              {!isBaseline && (
                <Versus
                  name={baseline.algorithm}
                  ratio={cell.versus_baseline}
                  lacking={`The baseline has no time on ${machine} in this view.`}
                />
              )}
            </div>
          </>
        );
      },
    })),
  ];
  return (
    <Section
      title="By machine"
      description={`${quantity}, ${withIntervals(comparison)}. Each time is set against the same contender on ${baseline.machine}, and against ${baseline.algorithm} (${baseline.implementation}) on its own machine. Choose a time for its details.`}
    >
      <DataTable
        label="By machine"
        columns={columns}
        items={machineRows(comparison)}
        keyOf={({ algorithm, implementation }) => `${algorithm}:${implementation}`}
        sortParam="machine-sort"
        toneOf={({ isBaseline }) => (isBaseline ? "baseline" : undefined)}
      />
    </Section>
  );
}

function Time({ cell, onOpen }: { cell: MachineCell; onOpen: () => void }) {
  const { value_ns, ci95_ns, code_path, entry } = cell;
  // The badge explains what an import lacks better than a row of dashes.
  const imported = entry.evidence === "imported";
  return (
    <Group gap={8} align="baseline" wrap="nowrap">
      <button type="button" className={classes.time} aria-haspopup="dialog" onClick={onOpen}>
        {duration(value_ns)}
      </button>
      {ci95_ns ? (
        <Detail>{durationInterval(ci95_ns, value_ns)}</Detail>
      ) : (
        !imported && <Missing reason={whyNoInterval(entry)} />
      )}
      {(code_path !== null || !imported) && <CodePath path={code_path} />}
      {imported && <ImportedBadge />}
      {entry.provisional && <ProvisionalBadge />}
      <WarningsButton warnings={entry.warnings} onClick={onOpen} />
    </Group>
  );
}

function Versus({ name, ratio, lacking }: { name: string; ratio: Ratio | null; lacking: string }) {
  return (
    <div>
      <Detail>vs {name}</Detail>
      {ratio ? <RatioCell ratio={ratio} /> : <Missing reason={lacking} />}
    </div>
  );
}
