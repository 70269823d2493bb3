import { Group, MultiSelect, Select, SimpleGrid, Stack, Text } from "@mantine/core";

import {
  MOST_CONTENDERS,
  CONTENDER_KEY,
  ContenderSample,
  useContenderLook,
} from "@/shared/charts/contenders";
import { Section } from "@/shared/components/section";
import { duration, durationTick, exact, significant, sizeText } from "@/shared/lib/format";
import { distinct, grouped } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import { SweepChart, type Figure, type Quantity } from "../charts/sweep-chart";
import type { Sweep } from "../types";
import { clientsText, figureName, shortfallOf } from "../wording";
import { saturationOf } from "./findings";
import type { View } from "./view";

const AXES: Record<Sweep["axis"], Quantity & { heading: string }> = {
  concurrency: {
    heading: "Under load",
    title: "Concurrent clients",
    tick: exact,
    text: clientsText,
  },
  rtt_ms: {
    heading: "As latency grows",
    title: "Emulated RTT (ms)",
    tick: exact,
    text: (ms) => `${exact(ms)} ms RTT`,
  },
  loss_percent: {
    heading: "As loss grows",
    title: "Packets lost each way (%)",
    tick: exact,
    text: (share) => `${exact(share)}% loss`,
  },
  payload_bytes: {
    heading: "As the payload grows",
    title: "Payload",
    tick: sizeText,
    text: sizeText,
  },
};

const byteRate = (bytes: number) => (bytes === 0 ? "0" : `${sizeText(bytes)}/s`);

function figuresOf({ axis, statistic, measure }: Sweep): Figure[] {
  const time = { tick: durationTick, text: (ns: number) => duration(ns) };
  const main: Figure = {
    ...time,
    title: figureName(statistic, measure),
    valueOf: (point) => point.value_ns,
    intervalOf: (point) => point.ci95_ns,
  };
  if (axis === "concurrency")
    return [
      main,
      {
        title: "Connections per second",
        tick: exact,
        text: (rate) => `${significant(rate)} a second`,
        valueOf: (point) => point.handshakes_per_second,
      },
    ];
  if (axis === "payload_bytes")
    return [
      main,
      {
        title: "Throughput, with the handshake",
        tick: byteRate,
        text: byteRate,
        valueOf: (point) => point.bytes_per_second || null,
      },
    ];
  const tail: Figure = { ...time, title: figureName("p95", measure), valueOf: (at) => at.p95_ns };
  return statistic === "p95" ? [main] : [main, tail];
}

export function Sweeps({ view }: { view: View }) {
  return grouped(view.analysis.sweeps, ({ axis }) => axis).map(([axis, sweeps]) => (
    <SweepSection key={axis} sweeps={sweeps} view={view} />
  ));
}

/** `sweeps` run along one axis, and differ in what they hold fixed. */
function SweepSection({ sweeps, view }: { sweeps: Sweep[]; view: View }) {
  const baseline = view.analysis.baseline?.label;
  const [params, update] = useUrlState();
  const lookOf = useContenderLook();
  const sweep = sweeps.find(({ axis, label }) => label === params.get(axis)) ?? sweeps[0];
  if (!sweep || sweep.lines.length === 0) return null;
  const along = AXES[sweep.axis];
  const labels = sweep.lines.map(({ label }) => label);
  const asked = params.getAll("line").filter((label) => labels.includes(label));
  // Those that the answer names are always among those shown at first.
  const named = [baseline, ...view.scenario.answers.map(({ label }) => label)];
  const usual = distinct([...labels.filter((label) => named.includes(label)), ...labels]);
  const shown = (asked.length > 0 ? asked : usual).slice(0, MOST_CONTENDERS);
  const lines = sweep.lines.filter(({ label }) => shown.includes(label));
  const series = lines.map((line, index) => ({ line, look: lookOf(line, index) }));
  const figures = figuresOf(sweep);
  const underLoad = sweep.axis === "concurrency";
  const description = [
    `Held fixed: ${sweep.label}. Bars are 95% intervals.`,
    CONTENDER_KEY,
    lines.some(({ saturation }) => saturation !== null) &&
      "A ring marks the saturation point. Beyond it, more clients raise the rate by at most 25%, which is the margin allowed for drift.",
    lines.some(({ points }) => points.some(shortfallOf)) &&
      "A hollow point leaves out connections that failed.",
  ];

  return (
    <Section
      title={along.heading}
      description={description.filter(Boolean).join(" ")}
      actions={
        sweeps.length > 1 && (
          <Select
            aria-label={`Held fixed: ${along.heading}`}
            w={280}
            allowDeselect={false}
            data={sweeps.map(({ label }) => label)}
            value={sweep.label}
            onChange={(label) => update({ [sweep.axis]: label })}
          />
        )
      }
    >
      <Stack gap="sm">
        {labels.length > shown.length && (
          <MultiSelect
            label={`Showing ${shown.length} of ${labels.length} contenders, and up to ${MOST_CONTENDERS} at once`}
            data={labels}
            value={shown}
            maxValues={MOST_CONTENDERS}
            searchable
            onChange={(line) => update({ line })}
          />
        )}
        <Group component="ul" m={0} p={0} style={{ gap: "2px 20px" }}>
          {series.map((each) => (
            <Group
              component="li"
              key={each.line.label}
              gap={6}
              wrap="nowrap"
              w={underLoad ? "100%" : undefined}
            >
              <ContenderSample look={each.look} />
              <Text size="sm">
                <Text span inherit fw={600}>
                  {each.line.label}
                </Text>{" "}
                {each.line.label === baseline && "(baseline) "}
                {underLoad && saturationOf(each.line)}
              </Text>
            </Group>
          ))}
        </Group>
        <SimpleGrid cols={{ base: 1, md: figures.length }}>
          {figures.map((figure) => (
            <SweepChart
              key={figure.title}
              sweep={sweep}
              series={series}
              along={along}
              figure={figure}
            />
          ))}
        </SimpleGrid>
      </Stack>
    </Section>
  );
}
