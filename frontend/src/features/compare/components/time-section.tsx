import { SegmentedControl, Text } from "@mantine/core";
import type { ReactNode } from "react";

import { ErrorBoundary } from "@/shared/components/error-boundary";
import { Section } from "@/shared/components/section";
import { oneOf, useUrlState } from "@/shared/lib/url-state";

import { suitedScale, type Bar } from "../chart-data";
import { promisedIntervals } from "../measures";
import { TimeChart } from "./time-chart";

const SCALES = [
  { value: "linear", label: "Linear" },
  { value: "log", label: "Log" },
];

interface Props {
  bars: Bar[];
  quantity: string;
  /** The caption's last sentences, about the dashed line. */
  remark: string;
  isRate?: boolean;
  children: ReactNode;
}

export function TimeSection({ bars, quantity, remark, isRate = false, children }: Props) {
  const [params, update] = useUrlState();
  const suited = suitedScale(bars.map(({ value }) => ({ ns: value })));
  const scale = oneOf(params.get("scale"), ["linear", "log"] as const) ?? suited;
  const marks = scale === "log" ? "Dots on a log axis" : "Bars from zero";
  const bases = bars.flatMap(({ ratio }) => ratio?.basis ?? []);
  const intervals = promisedIntervals(bars.map(({ interval }) => interval));

  return (
    <Section
      title={isRate ? "Rate" : "Time"}
      description={`${quantity}; ${isRate ? "more" : "less"} is better. ${marks}, ${intervals}. ${remark}`}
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
        <TimeChart bars={bars} scale={scale} isRate={isRate} />
      </ErrorBoundary>
      <Text size="xs" c="dimmed" mt="xs">
        {bases.includes("paired") &&
          "Paired contenders alternate within each repetition, so drift cancels and their ratio can be more precise than either figure. "}
        {bases.some((basis) => basis !== "paired") &&
          "* Unpaired: not measured alongside the baseline."}
      </Text>
      {children}
    </Section>
  );
}
