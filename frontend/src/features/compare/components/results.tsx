import type { Comparison, Entry } from "@/api/types";
import { Section } from "@/shared/components/section";
import { capitalised } from "@/shared/lib/format";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import { chartPoints } from "../chart-data";
import { mainMeasurement, quantityLabel, withIntervals } from "../measures";
import { EntriesTable } from "./entries-table";
import { MachinesSection } from "./machines-section";
import { BindingsSection, SpeedupsSection } from "./pair-sections";
import { SizeSection } from "./size-section";
import { TimeSection } from "./time-section";

export function Results({ comparison, narrowed }: { comparison: Comparison; narrowed: boolean }) {
  const [, open] = useOpenMeasurement();
  const onOpen = (entry: Entry) => open(mainMeasurement(entry, comparison));
  const quantity = capitalised(quantityLabel(comparison));
  return (
    <>
      <MachinesSection comparison={comparison} quantity={quantity} onOpen={onOpen} />
      <TimeSection comparison={comparison} quantity={quantity} onOpen={onOpen} />
      <Section
        title="Contenders"
        description={`${quantity}, ${withIntervals(comparison)}. Choose an algorithm to see its distribution and conditions.`}
      >
        <EntriesTable comparison={comparison} points={chartPoints(comparison)} onOpen={onOpen} />
      </Section>
      <SizeSection comparison={comparison} quantity={quantity} onOpen={onOpen} />
      <SpeedupsSection comparison={comparison} narrowed={narrowed} />
      <BindingsSection comparison={comparison} narrowed={narrowed} />
    </>
  );
}
