import { Stack, Text } from "@mantine/core";

import { DataTable, type Column } from "@/shared/components/data-table";
import { ErrorBoundary } from "@/shared/components/error-boundary";
import { Section } from "@/shared/components/section";
import { grouped } from "@/shared/lib/lists";

import { ExhibitChart } from "../charts/exhibit-chart";
import type { Exhibit, ExhibitRow, Report } from "../types";
import { Disclosure } from "./disclosure";
import { Ours, Published } from "./values";

const titleOf = ({ label, title }: Exhibit) => `${label}: ${title}`;
const hasPublished = ({ rows }: Exhibit) =>
  rows.some(({ cells }) => cells.some(({ published }) => published));

export function Exhibits({ report }: { report: Report }) {
  const lacking = report.exhibits.filter(({ why_not }) => why_not);
  return (
    <>
      {report.exhibits.map(
        (exhibit, index) =>
          !exhibit.why_not && <Rebuilt key={index} of={exhibit} credit={report.study.credit} />,
      )}
      {lacking.length > 0 && (
        <Section title="Not reproduced">
          <Stack gap="md">
            {grouped(lacking, ({ why_not }) => why_not).map(([reason, exhibits]) => (
              <div key={reason}>
                {exhibits.map((exhibit, index) => (
                  <div key={index}>
                    <Text size="sm" fw={600} mt={4}>
                      {titleOf(exhibit)}
                    </Text>
                    {hasPublished(exhibit) && (
                      <Disclosure label={`The values published by ${report.study.credit}`}>
                        <Values of={exhibit} />
                      </Disclosure>
                    )}
                  </div>
                ))}
                <Text size="sm" mt={4}>
                  {reason}
                </Text>
              </div>
            ))}
          </Stack>
        </Section>
      )}
    </>
  );
}

function Rebuilt({ of: exhibit, credit }: { of: Exhibit; credit: string }) {
  const intervals = exhibit.rows.some(({ cells }) => cells.some(({ ours }) => ours?.ci95_text));
  const description = [
    hasPublished(exhibit) && `Published values are from ${credit}.`,
    hasPublished(exhibit) &&
      !exhibit.chart &&
      "Each stands to the right of our value, which is bold.",
    intervals &&
      exhibit.chart !== "boxes" &&
      (exhibit.chart
        ? "A thin line is our 95% interval, cut where it leaves the chart."
        : "The range under our value is its 95% interval."),
    exhibit.chart === "boxes" &&
      `A box spans our quartiles, with whiskers to 1.5 IQR. The dot and the diamond mark the ${exhibit.columns.join(" or ").toLowerCase()}.`,
  ];
  return (
    <Section title={titleOf(exhibit)} description={description.filter(Boolean).join(" ")}>
      {exhibit.chart ? (
        <>
          <ErrorBoundary>
            <ExhibitChart exhibit={exhibit} />
          </ErrorBoundary>
          <Disclosure label="The values">
            <Values of={exhibit} />
          </Disclosure>
        </>
      ) : (
        <Values of={exhibit} />
      )}
      {exhibit.notes.map((note) => (
        <Text key={note} role="note" size="xs" c="dimmed" mt={6}>
          {note}
        </Text>
      ))}
    </Section>
  );
}

function Values({ of: exhibit }: { of: Exhibit }) {
  const { rows } = exhibit;
  const columns = exhibit.columns.flatMap((label, index): Column<ExhibitRow>[] => {
    const side = (key: string, title: string, Show: typeof Ours): Column<ExhibitRow> => ({
      key: `${key}-${index}`,
      label: title,
      numeric: true,
      render: ({ cells }) => cells[index] && <Show cell={cells[index]} />,
    });
    const published = rows.some(({ cells }) => cells[index]?.published);
    if (exhibit.why_not) return published ? [side("published", label, Published)] : [];
    const ours = side("ours", label, Ours);
    return published ? [ours, side("published", "Published", Published)] : [ours];
  });
  return (
    <DataTable
      label={titleOf(exhibit)}
      columns={[
        { key: "row", label: exhibit.x_title ?? "Setting", render: ({ label }) => label },
        ...columns,
      ]}
      items={rows}
      keyOf={(row) => rows.indexOf(row)}
    />
  );
}
