import { Button, Stack } from "@mantine/core";
import { Link, Navigate } from "react-router";

import { CompareTabs } from "@/shared/components/compare-tabs";
import { Copyable } from "@/shared/components/copyable";
import { EmptyState } from "@/shared/components/empty-state";
import { KindSwitch } from "@/shared/components/kind-switch";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import { useUrlState, withParams } from "@/shared/lib/url-state";

import { changeOfKind, KINDS } from "../components/compare-frame";
import { Choices, ComparisonChoices } from "./choices";
import { Download } from "./download";
import { Figures } from "./figures";
import { PaperTable } from "./paper-table";
import { addressOf, readQuery, usePublication } from "./query";

const TABLE_FORMATS = [
  { format: "latex", label: "LaTeX", extension: "tex" },
  { format: "markdown", label: "Markdown", extension: "md" },
  { format: "csv", label: "CSV", extension: "csv" },
];

export default function PublishPage() {
  const [params, update] = useUrlState();
  const query = readQuery(params);
  const publication = usePublication(query);
  const kind = query.kind ?? publication.data?.comparison?.kind ?? "kem";
  // Handshakes have parameters of their own, which are read only under their kind.
  if (kind === "handshake" && !query.kind && !publication.isPlaceholderData)
    return <Navigate to={`?${withParams(params, { kind })}`} replace />;

  const reset = (
    <Button component={Link} to="/compare/publish" variant="default" size="xs">
      Reset the view
    </Button>
  );
  return (
    <Page
      title="Compare"
      subtitle="Download a table and figures for publication, from any runs and machines."
      actions={
        <KindSwitch
          kinds={KINDS}
          value={kind}
          onChange={(next) => update({ ...changeOfKind(kind, next), run: params.getAll("run") })}
        />
      }
    >
      <CompareTabs current="/compare/publish" />
      <Choices query={query} />
      <QueryView query={publication} what="the table" recovery={reset}>
        {({ query: shown, comparison, table, sections, figures, runs }) =>
          table && comparison ? (
            <Stack
              gap="lg"
              aria-busy={publication.isPlaceholderData}
              opacity={publication.isPlaceholderData ? 0.55 : 1}
            >
              <ComparisonChoices comparison={comparison} runs={shown.run} />
              <Section
                withoutExport
                title="Table"
                description="The LaTeX needs the packages booktabs and graphicx. The CSV file has unrounded values."
                actions={TABLE_FORMATS.map(({ format, label, extension }) => (
                  <Download
                    key={format}
                    address={addressOf("table", shown, { format })}
                    name={table.name}
                    extension={extension}
                  >
                    {label}
                  </Download>
                ))}
              >
                <PaperTable table={table} sections={sections} />
              </Section>
              <Figures figures={figures} table={table.name} query={shown} />
              <Section
                withoutExport
                title="Methods and bundle"
                description={`The bundle holds ${plural(runs.length, "run")} with raw samples. From it, pqlab bundle rebuilds this table and these figures with no server.`}
                actions={
                  <Download
                    address={addressOf("bundle", shown)}
                    name="pqlab-bundle"
                    extension="zip"
                  >
                    Bundle
                  </Download>
                }
              >
                <Copyable title="Methods paragraph" text={table.methods} />
              </Section>
            </Stack>
          ) : (
            <EmptyState
              title="Nothing to tabulate"
              description={`No finished run among those chosen has a time under ${KINDS[kind]}.`}
            >
              {params.size > 0 && reset}
            </EmptyState>
          )
        }
      </QueryView>
    </Page>
  );
}
