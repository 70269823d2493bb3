import { Group, SegmentedControl, Text, Title } from "@mantine/core";
import { lazy } from "react";

import { Section } from "@/shared/components/section";
import { distinct, grouped } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import { concurrencyCurves, dotsOf, sideChoices, type Line } from "../lines";
import { SIDE_LABELS } from "../wording";
import { ChartSlot } from "./chart-slot";
import { EnergyTable } from "./energy-table";
import { BasisControl, Sources, useBasis } from "./figures";

const EnergyChart = lazy(() => import("./energy-chart"));
const ConcurrencyChart = lazy(() => import("./concurrency-chart"));

export function RunEnergy({ lines }: { lines: Line[] }) {
  const [params, update] = useUrlState();
  const basis = useBasis();
  const powered = lines.filter(({ use }) => use.energy !== null);
  const sides = sideChoices(powered);
  const side = (sides.find(({ value }) => value === params.get("side")) ?? sides[0])?.value;
  if (side === undefined) return <NoEnergy lines={lines} />;

  const drawn = powered.filter(({ use }) => use.side === side);
  const curves = concurrencyCurves(drawn, basis);
  const per = side === "machine" ? "operation" : "completed connection, with its download";
  const whose = side === "machine" ? "" : `: ${SIDE_LABELS[side].toLowerCase()}`;
  const controls = (
    <Group gap="xs">
      {sides.length > 1 && (
        <SegmentedControl
          aria-label="Side"
          size="xs"
          data={sides}
          value={side}
          onChange={(chosen) => update({ side: chosen })}
        />
      )}
      <BasisControl />
    </Group>
  );
  return (
    <Section title="Energy" description={`Per ${per}. The lower left is best.`} actions={controls}>
      <Sources of={powered.flatMap(({ use }) => use.energy ?? [])} />
      <Title order={3} fz={15}>
        Time against energy{whose}
      </Title>
      <ChartSlot>
        <EnergyChart dots={dotsOf(drawn, basis)} basis={basis} time="Mean time" />
      </ChartSlot>
      {curves.length > 0 && (
        <>
          <Title order={3} fz={15}>
            Energy by concurrency{whose}
          </Title>
          <ChartSlot>
            <ConcurrencyChart curves={curves} />
          </ChartSlot>
        </>
      )}
      <EnergyTable lines={lines} per={per} />
    </Section>
  );
}

function NoEnergy({ lines }: { lines: Line[] }) {
  const reasons = distinct(lines.flatMap(({ use }) => use.missing.energy ?? []));
  if (reasons.length === 0) return null;
  return (
    <Section title="Energy">
      <NoEnergyText reasons={reasons} />
    </Section>
  );
}

export function NoEnergyText({ reasons }: { reasons: string[] }) {
  // Reasons that differ only in their figures are one reason.
  const kinds = grouped(reasons, (reason) => reason.replaceAll(/[\d.,]/g, "")).map(
    ([, all]) => all[0],
  );
  return (
    <Text size="sm" c="dimmed">
      Energy was not measured. {kinds.slice(0, 3).join(" ")} On the agent, <code>pqlab doctor</code>{" "}
      says what can be read and how to add a meter or an estimate.
    </Text>
  );
}
