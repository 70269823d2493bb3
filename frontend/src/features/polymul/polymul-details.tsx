import { Text } from "@mantine/core";

import { FactList } from "@/shared/components/fact-list";
import HistogramChart from "@/shared/components/histogram-chart";
import {
  MeasurementHeading,
  NotMeasured,
  Part,
  Warnings,
} from "@/shared/components/measurement-parts";
import { duration, durationInterval, exact, plural } from "@/shared/lib/format";
import type { Fact } from "@/shared/lib/host-facts";
import type { DetailsProps } from "@/shared/lib/workloads";

import { contenderTitle, METHODS } from "./methods";
import type { PolymulRow } from "./types";

export default function PolymulDetails({ measurement, children }: DetailsProps<"polymul">) {
  const { row, histogram } = measurement;
  return (
    <>
      <div>
        <MeasurementHeading
          title={`${contenderTitle(row)}: degree ${exact(row.degree)}`}
          detail={row.load_percent > 0 ? `At ${row.load_percent}% load` : "With no load"}
          measurement={measurement}
        />
        {row.notes.map((note) => (
          <Text key={note} role="note" size="xs" c="dimmed" mt="xs">
            {note}
          </Text>
        ))}
      </div>
      {row.status === "ok" ? <FactList facts={times(row)} /> : <NotMeasured row={row} />}
      {histogram && (
        <Part
          title="Distribution"
          description="The histogram has every sample, in log-spaced bins."
        >
          <HistogramChart
            histogram={histogram}
            row={row}
            colour={METHODS[row.method].colour}
            of="one multiplication"
          />
        </Part>
      )}
      <Warnings warnings={row.warnings} />
      {children}
      <Part title="Conditions">
        <FactList facts={conditions(row)} />
      </Part>
    </>
  );
}

function times(row: PolymulRow): Fact[] {
  const time = (ns: number | null, interval?: [number, number] | null) =>
    ns === null
      ? null
      : duration(ns) + (interval ? ` (95%: ${durationInterval(interval, ns)})` : "");
  return [
    ["Cost", time(row.cost_ns, row.cost_ci95_ns)],
    ["Median", time(row.median_over_repetitions_ns, row.median_over_repetitions_ci95_ns)],
    ["Pooled median", time(row.median_ns)],
    ["Mean", time(row.mean_ns)],
    ["p99", time(row.p99_ns)],
    ["Samples", `${exact(row.n ?? 0)}, in ${plural(row.repetitions.length, "repetition")}`],
  ];
}

function conditions(row: PolymulRow): Fact[] {
  const loaded = row.load_percent > 0 && row.achieved_load_percent !== null;
  const load = `${row.achieved_load_percent}% of ${plural(row.loaded_cores, "core")}; ${row.contended_load_percent}% while the methods ran`;
  return [
    ["Ring", `Z_${row.modulus}[x] / (x^${row.degree} − 1)`],
    ["Method run", row.chosen_method ? METHODS[row.chosen_method].title : undefined],
    ["Load achieved", loaded ? load : undefined],
    ["Code path", row.code_path],
    ["Engine's SHA-256", row.build?.sha256 ?? null],
    ["Method version", String(row.method_version)],
  ];
}
