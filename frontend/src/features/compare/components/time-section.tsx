import { SegmentedControl, Text } from "@mantine/core";

import type { Comparison, Entry } from "@/api/types";
import { ErrorBoundary } from "@/shared/components/error-boundary";
import { Notes } from "@/shared/components/notes";
import { Section } from "@/shared/components/section";
import { oneOf, useUrlState } from "@/shared/lib/url-state";

import { chartPoints, suitedScale } from "../chart-data";
import { figureOf, machinesRemark, withIntervals } from "../measures";
import { TimeChart } from "./time-chart";

const SCALES = [
  { value: "linear", label: "Linear" },
  { value: "log", label: "Log" },
];

interface Props {
  comparison: Comparison;
  quantity: string;
  onOpen: (entry: Entry) => void;
}

export function TimeSection({ comparison, quantity, onOpen }: Props) {
  const [params, update] = useUrlState();
  const { entries, measure } = comparison;
  const points = chartPoints(comparison);
  const scale = oneOf(params.get("scale"), ["linear", "log"] as const) ?? suitedScale(points);
  const marks = scale === "log" ? "Dots on a log axis" : "Bars from zero";
  const bases = entries.flatMap((entry) => figureOf(entry, measure).versus_baseline?.basis ?? []);

  return (
    <Section
      title="Time"
      description={`${quantity}; less is better. ${marks}, ${withIntervals(comparison)}. The dashed line is the baseline.${machinesRemark(comparison)}`}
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
        <TimeChart points={points} scale={scale} measure={measure} onOpen={onOpen} />
      </ErrorBoundary>
      <Text size="xs" c="dimmed" mt="xs">
        {bases.includes("paired") &&
          "Drift cancels within each repetition, so a paired ratio is known more closely than either time. "}
        {bases.some((basis) => basis !== "paired") &&
          "* Unpaired: not measured alongside the baseline."}
      </Text>
      <Notes of={entries} />
    </Section>
  );
}
