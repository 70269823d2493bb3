import { SegmentedControl } from "@mantine/core";

import type { Comparison, Entry } from "@/api/types";
import { ErrorBoundary } from "@/shared/components/error-boundary";
import { Notes } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { capitalised } from "@/shared/lib/format";
import { oneOf, useOpenMeasurement, useUrlState } from "@/shared/lib/url-state";

import { chartPoints, suitedScale } from "../chart-data";
import { mainMeasurement, quantityLabel } from "../measures";
import { EntriesTable } from "./entries-table";
import { FamilyLegend } from "./family-legend";
import { BindingsSection, SpeedupsSection } from "./pair-sections";
import { SizeChart } from "./size-chart";
import { TimeChart } from "./time-chart";

const SCALES = [
  { value: "linear", label: "Linear" },
  { value: "log", label: "Log" },
];

export function Results({ comparison, narrowed }: { comparison: Comparison; narrowed: boolean }) {
  const [params, update] = useUrlState();
  const [, open] = useOpenMeasurement();
  const points = chartPoints(comparison);
  const scale = oneOf(params.get("scale"), ["linear", "log"] as const) ?? suitedScale(points);
  const quantity = capitalised(quantityLabel(comparison));
  const onOpen = (entry: Entry) => open(mainMeasurement(entry, comparison));
  const marks = scale === "log" ? "Dots on a log axis" : "Bars from zero";
  const sent = comparison.kind === "kem" ? "ciphertext" : "signature";

  return (
    <>
      <Section
        title="Time"
        description={`${quantity}; less is better. ${marks}, with 95% intervals. The dashed line is the baseline.`}
        actions={
          <SegmentedControl
            aria-label="Time axis"
            size="xs"
            data={SCALES}
            value={scale}
            onChange={(value) => update({ scale: value })}
          />
        }
      >
        <ErrorBoundary>
          <TimeChart points={points} scale={scale} measure={comparison.measure} onOpen={onOpen} />
        </ErrorBoundary>
        <Notes of={comparison.entries} />
      </Section>
      <Section
        title="Contenders"
        description={`${quantity}, with 95% intervals under the figures. Choose an algorithm to see its distribution and conditions.`}
      >
        <EntriesTable comparison={comparison} points={points} onOpen={onOpen} />
      </Section>
      <Section
        title="Size against time"
        description={`${quantity}, against the bytes of a public key and a ${sent}. The lower left is best.`}
      >
        <ErrorBoundary>
          <SizeChart points={points} sent={sent} onOpen={onOpen} />
        </ErrorBoundary>
        <FamilyLegend entries={comparison.entries} />
      </Section>
      <SpeedupsSection comparison={comparison} narrowed={narrowed} />
      <BindingsSection comparison={comparison} narrowed={narrowed} />
    </>
  );
}
