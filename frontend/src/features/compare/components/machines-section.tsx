import { Badge, Group, Text } from "@mantine/core";

import type { Ratio } from "@/api/types";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import {
  CodePath,
  DraftBadge,
  FamilyDot,
  ImportedBadge,
  ProvisionalBadge,
  WarningsButton,
} from "@/shared/components/marks";
import { Section } from "@/shared/components/section";
import { quantity as inUnits, quantityInterval } from "@/shared/lib/format";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import type { MachineCell, MachineRow } from "../machine-rows";
import { promisedIntervals, whyNoInterval } from "../measures";
import classes from "./machines-section.module.css";
import { RatioCell } from "./ratio-cell";

interface Props {
  /** The baseline's comes first. */
  machines: string[];
  rows: MachineRow[];
  quantity: string;
  isRate?: boolean;
}

export function MachinesSection({ machines, rows, quantity, isRate = false }: Props) {
  const [first] = machines;
  const baseline = rows.find(({ isBaseline }) => isBaseline);
  if (!first || !baseline) return null;
  const intervals = rows.flatMap(({ cells }) => cells.flatMap((cell) => (cell ? [cell.ci95] : [])));

  const columns: Column<MachineRow>[] = [
    {
      key: "algorithm",
      label: "Algorithm",
      sortBy: ({ algorithm }) => algorithm,
      render: ({ algorithm, implementation, family, isBaseline }) => (
        <>
          <Text inherit fw={600} component="div">
            <FamilyDot family={family} />
            {algorithm}
            <DraftBadge algorithm={algorithm} />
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
      sortBy: ({ cells }) => cells[index]?.value ?? null,
      render: ({ cells, isBaseline }) => {
        const cell = cells[index];
        if (!cell) return <Missing reason={`It has no time on ${machine} in this view.`} />;
        return (
          <>
            <Time cell={cell} isRate={isRate} />
            <div className={classes.ratios}>
              {index > 0 && (
                <Versus
                  name={first}
                  ratio={cell.versus_first_machine}
                  lacking={`It has no time on ${first} in this view.`}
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
      description={`${quantity}, ${promisedIntervals(intervals)}. Each figure is compared with the same contender on ${first}, and with ${baseline.algorithm} (${baseline.implementation}) on its own machine. Choose one for its details.`}
    >
      <DataTable
        label="By machine"
        columns={columns}
        items={rows}
        keyOf={({ algorithm, implementation }) => `${algorithm}:${implementation}`}
        sortParam="machine-sort"
        toneOf={({ isBaseline }) => (isBaseline ? "baseline" : undefined)}
      />
    </Section>
  );
}

function Time({ cell, isRate }: { cell: MachineCell; isRate: boolean }) {
  const { value, ci95, code_path, entry } = cell;
  const [, open] = useOpenMeasurement();
  const onOpen = () => open(cell.measurement);
  // The badge explains what an import lacks better than a row of dashes.
  const imported = entry.evidence === "imported";
  return (
    <Group gap={8} align="baseline" wrap="nowrap">
      <button type="button" className={classes.time} aria-haspopup="dialog" onClick={onOpen}>
        {inUnits(value, isRate)}
      </button>
      {ci95 ? (
        <Detail>{quantityInterval(ci95, value, isRate)}</Detail>
      ) : (
        !imported && <Missing reason={whyNoInterval(entry)} />
      )}
      {code_path !== undefined && (code_path !== null || !imported) && (
        <CodePath path={code_path} />
      )}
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
