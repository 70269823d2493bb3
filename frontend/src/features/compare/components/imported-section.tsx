import { Text } from "@mantine/core";

import type { Comparison, Measure, Schemas } from "@/api/types";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Missing } from "@/shared/components/hint";
import { AlgorithmButton } from "@/shared/components/marks";
import { Section } from "@/shared/components/section";
import { duration, durationInterval, significant } from "@/shared/lib/format";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import { measureLabel, OPERATIONS } from "../measures";

interface Line {
  key: string;
  means: Schemas["ContenderMeans"];
  /** For one of pqlab's own, the import that it stands under. */
  under?: Schemas["ContenderMeans"];
}

export function ImportedSection({ comparison }: { comparison: Comparison }) {
  const [, open] = useOpenMeasurement();
  const { imported, kind, measure } = comparison;
  const lines = imported.flatMap((theirs): Line[] => [
    { key: theirs.key, means: theirs },
    ...theirs.measured.map((means) => ({ key: theirs.key + means.key, means, under: theirs })),
  ]);
  const columns: Column<Line>[] = [
    {
      key: "algorithm",
      label: "Algorithm",
      render: ({ means }) => (
        <>
          <AlgorithmButton
            of={means}
            onClick={() => open(means.figures[0]?.measurement_id ?? null)}
          />
          <Detail>
            <Text span inherit pl={16}>
              {means.implementation} · {means.machine}
            </Text>
          </Detail>
        </>
      ),
    },
    {
      key: "evidence",
      label: "Evidence",
      render: ({ means, under }) => (
        <>
          {under ? "measured by pqlab" : "imported"}
          <Detail>
            run {means.run_id}
            {under && under.machine !== means.machine && (
              <Text span inherit c="var(--caution)">
                {" "}
                · another machine
              </Text>
            )}
          </Detail>
        </>
      ),
    },
    ...[...new Set<Measure>([...OPERATIONS[kind], measure])].map((name): Column<Line> => ({
      key: name,
      label: measureLabel(name, kind),
      numeric: true,
      render: ({ means }) => <MeanCell figure={means.figures.find((f) => f.measure === name)} />,
    })),
  ];
  return (
    <Section
      title="Imported figures"
      description="Every time here is a mean, since other tools give no median. Under each imported row are pqlab's own for that algorithm, with 95% intervals. Each tool has its own timing method, so these ratios get no verdict of faster or slower."
    >
      <DataTable
        label="Imported figures"
        columns={columns}
        items={lines}
        keyOf={({ key }) => key}
        toneOf={({ under }) => (under ? undefined : "baseline")}
      />
    </Section>
  );
}

function MeanCell({ figure }: { figure?: Schemas["MeanTime"] }) {
  if (!figure) return <Missing reason="The imported file has no time for it." />;
  const { value_ns, ci95_ns, over_imported } = figure;
  return (
    <>
      <Text inherit fw={600}>
        {duration(value_ns)}
      </Text>
      {ci95_ns && <Detail>{durationInterval(ci95_ns, value_ns)}</Detail>}
      {over_imported && <Detail>{significant(over_imported)}× the imported time</Detail>}
    </>
  );
}
