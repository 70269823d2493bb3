import { Button, Group, Menu, Text } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { useMay } from "@/api/identity";
import { EmptyState } from "@/shared/components/empty-state";
import { Caution } from "@/shared/components/notes";
import { Page } from "@/shared/components/page";
import { PageTabs } from "@/shared/components/page-tabs";
import { Failure, QueryView } from "@/shared/components/query-view";
import { parseId, useUrlState } from "@/shared/lib/url-state";

import { useImport, useRemoveExample } from "./api/changes";
import { usePortfolio } from "./api/queries";
import { ConfirmButton } from "./components/confirm-button";
import { ReportButton } from "./components/report-button";
import { TermsCard } from "./components/terms-card";
import { ImportDialog, ScanDialog, SystemDialog } from "./inventory/dialogs";
import { MeasureAll } from "./portfolio/measure-all";
import { Overview } from "./portfolio/overview";
import { ProgressSection } from "./portfolio/progress-section";
import { Roadmap } from "./portfolio/roadmap";
import { SystemsSection, useFilters } from "./portfolio/systems-section";
import { useTerms } from "./terms";
import type { Portfolio } from "./types";

const EXPORTS = {
  csv: "CSV",
  xlsx: "Excel workbook",
  cbom: "CycloneDX CBOM",
  json: "JSON",
  html: "The report, as one file",
};

export function PortfolioPage() {
  const [{ terms, reset, withTerms }, filters, mayChange] = [
    useTerms(),
    useFilters(),
    useMay("member"),
  ];
  const query = usePortfolio({ ...terms, ...filters });
  const [dialog, setDialog] = useState<"import" | "scan" | "add" | null>(null);
  const [params, update] = useUrlState();
  const scanned = parseId(params.get("scan"));
  const navigate = useNavigate();
  const changes = (first: boolean) =>
    mayChange && (
      <>
        <Button variant={first ? "filled" : "default"} onClick={() => setDialog("add")}>
          Add a system
        </Button>
        <Button variant="default" onClick={() => setDialog("import")}>
          Import
        </Button>
        <Button variant="default" onClick={() => setDialog("scan")}>
          Scan
        </Button>
      </>
    );
  const actions = Boolean(query.data?.summary.systems) && (
    <>
      {changes(false)}
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default">Export</Button>
        </Menu.Target>
        <Menu.Dropdown>
          {Object.entries(EXPORTS).map(([form, title]) => (
            <Menu.Item
              key={form}
              component="a"
              download
              href={withTerms(`/api/readiness/exports/${form}`)}
            >
              {title}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      <ReportButton />
    </>
  );
  const recovery = (
    <Button variant="default" size="xs" onClick={reset}>
      Use the default policy and year
    </Button>
  );
  return (
    <Page title="Migration readiness" actions={actions}>
      <QueryView query={query} what="the portfolio" recovery={recovery}>
        {(portfolio) =>
          portfolio.summary.systems > 0 ? (
            <Filled portfolio={portfolio} offset={filters.offset} />
          ) : (
            <EmptyState
              title="What must you migrate first?"
              description="Scan your servers, import a spreadsheet, CBOMs or certificates, or add a system from what you know of it. pqlab checks them against a policy's deadlines, and works out what each replacement costs from your own measurements."
            >
              <Group justify="center" gap="xs">
                {changes(true)}
              </Group>
              {mayChange ? (
                <ExampleButton />
              ) : (
                <Text size="sm">A member can add the first system.</Text>
              )}
            </EmptyState>
          )
        }
      </QueryView>
      {dialog === "import" && <ImportDialog onClose={() => setDialog(null)} />}
      {mayChange && (dialog === "scan" || scanned) && (
        <ScanDialog
          runId={scanned}
          onClose={() => {
            setDialog(null);
            if (scanned) update({ scan: null });
          }}
        />
      )}
      {dialog === "add" && (
        <SystemDialog
          onClose={() => setDialog(null)}
          onSaved={(id) => void navigate(withTerms(`/readiness/systems/${id}`))}
        />
      )}
    </Page>
  );
}

function Filled({ portfolio, offset }: { portfolio: Portfolio; offset: number }) {
  const terms = <TermsCard of={portfolio} />;
  const answer = (
    <>
      <Overview summary={portfolio.summary} />
      <MeasureAll />
      {terms}
    </>
  );
  const systems = (
    <>
      <SystemsSection portfolio={portfolio} />
      <MeasureAll />
      {terms}
    </>
  );
  const roadmap = (
    <>
      <Roadmap portfolio={portfolio} offset={offset} />
      {terms}
    </>
  );
  return (
    <>
      {portfolio.has_example && <ExampleNotice />}
      <PageTabs
        label="Parts of the plan"
        tabs={[
          { name: "answer", label: "Answer", content: answer },
          { name: "systems", label: "Systems", content: systems },
          { name: "roadmap", label: "Roadmap", content: roadmap },
          {
            name: "progress",
            label: "Progress",
            content: <ProgressSection portfolio={portfolio} />,
          },
        ]}
      />
    </>
  );
}

function ExampleButton() {
  const load = useImport();
  return (
    <>
      <Button
        variant="subtle"
        loading={load.isPending}
        onClick={() => load.mutate({ example: true })}
      >
        Try a fictional telecom operator
      </Button>
      {load.error && <Failure title="The example was not added" error={load.error} />}
    </>
  );
}

function ExampleNotice() {
  const [remove, mayChange] = [useRemoveExample(), useMay("member")];
  return (
    <Caution>
      <Group justify="space-between" gap="xs">
        The ExampleTel systems are fictional. They count in every total, export and report.
        {mayChange && (
          <ConfirmButton
            size="compact-sm"
            question="Remove the ExampleTel systems, with any changes made to them?"
            change={remove}
            onConfirm={() => remove.mutate()}
          >
            Remove the example
          </ConfirmButton>
        )}
      </Group>
    </Caution>
  );
}
