import type { HandshakeComparison } from "@/api/types";
import { Notes } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { meaningOf, STATISTIC_LABELS } from "@/shared/lib/handshake-measures";

import { MachinesSection } from "../components/machines-section";
import { TimeSection } from "../components/time-section";
import { barsOf, hasOwnBaseline, machineRows, protocolOf, quantityLabel } from "./rows";
import { ContendersTable, MeasuresTable } from "./tables";

export function HandshakeResults({ comparison }: { comparison: HandshakeComparison }) {
  const { entries, machines, measure, statistic, scenario } = comparison;
  const [quantity, isRate, bars] = [
    quantityLabel(comparison),
    measure === "rate",
    barsOf(comparison),
  ];
  const moves = machines.length > 1 || entries.some((each) => hasOwnBaseline(each, comparison));
  const lines = moves
    ? "Each dashed line marks that contender's baseline, from the same machine and, where possible, the same run."
    : "The dashed line is the baseline.";
  const remark = `${lines} Colours follow the key exchange.`;
  const where = `Scenario: ${scenario?.label}.`;
  return (
    <>
      {bars.length > 0 && (
        <TimeSection {...{ bars, quantity, remark, isRate }}>
          <Notes of={entries} />
        </TimeSection>
      )}
      {machines.length > 1 && (
        <MachinesSection {...{ machines, quantity, isRate }} rows={machineRows(comparison)} />
      )}
      <Section
        title="Contenders"
        description={`${quantity}: ${meaningOf(measure, protocolOf(comparison))} Intervals are 95%. ${where}`}
      >
        <ContendersTable comparison={comparison} />
      </Section>
      <Section
        title="Every measure"
        description={`${STATISTIC_LABELS[statistic]} times, mean CPU times and the rate, each against the baseline. A ratio is paired unless it says otherwise. ${where}`}
      >
        <MeasuresTable comparison={comparison} />
      </Section>
    </>
  );
}
