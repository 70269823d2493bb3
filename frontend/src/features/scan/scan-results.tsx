import { Badge, Button, Group, Pagination, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { useScanSummaries, type ScanSummary } from "@/api/get-scan-summary";
import { useMay } from "@/api/identity";
import { DataTable, Detail, type Column } from "@/shared/components/data-table";
import { Headline } from "@/shared/components/headline";
import { DetailsButton } from "@/shared/components/marks";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { isActive } from "@/shared/lib/runs";
import { parseId, useOpenMeasurement, useUrlState } from "@/shared/lib/url-state";
import type { ResultsProps } from "@/shared/lib/workloads";

type Endpoint = ScanSummary["endpoints"][number] & { id: number };

const PAGE_SIZE = 200;
// The most pressing first.
const STANDINGS = {
  classical: ["red", "Classical only"],
  unknown: ["gray", "Unknown"],
  fallback: ["yellow", "With fallback"],
  post_quantum: ["teal", "Post-quantum only"],
  not_scanned: ["gray", "Not scanned"],
};
const rank = ({ standing }: Endpoint) => Object.keys(STANDINGS).indexOf(standing);

export default function ScanResults({ run }: ResultsProps<"scan">) {
  const mayImport = useMay("member") && !isActive(run);
  return (
    <QueryView query={useScanSummaries(run)} what="the scan">
      {(summaries) =>
        summaries.map((summary) => (
          <Card key={summary.job_id} aria-label={`Scan from ${summary.machine}`}>
            <Group justify="space-between" align="flex-start" mb="md">
              <div style={{ flex: "1 1 320px" }}>
                {summaries.length > 1 && <Text c="dimmed">From {summary.machine}</Text>}
                <Headline fz={{ base: 16, sm: 20 }}>{summary.headline}</Headline>
              </div>
              {mayImport && (
                <Button component={Link} to={`/readiness?scan=${run.id}`}>
                  Add to the inventory
                </Button>
              )}
            </Group>
            <Endpoints of={summary} />
          </Card>
        ))
      }
    </QueryView>
  );
}

function Endpoints({ of }: { of: ScanSummary }) {
  const [params, update] = useUrlState();
  const [, open] = useOpenMeasurement();
  const pages = Math.ceil(of.endpoints.length / PAGE_SIZE);
  const page = Math.min(pages, parseId(params.get("page")) ?? 1);
  const shown = of.endpoints
    .map((each, index) => ({ ...each, id: of.measurement_ids[index] ?? 0 }))
    .toSorted((a, b) => rank(a) - rank(b))
    .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const columns: Column<Endpoint>[] = [
    {
      key: "endpoint",
      label: "Endpoint",
      render: ({ id, endpoint, about }) => (
        <Wrapped>
          <DetailsButton onClick={() => open(id)}>{endpoint}</DetailsButton>
          <Detail>{about}</Detail>
        </Wrapped>
      ),
    },
    {
      key: "standing",
      label: "Key exchange",
      render: ({ standing }) => (
        <Badge color={STANDINGS[standing][0]}>{STANDINGS[standing][1]}</Badge>
      ),
    },
    {
      key: "post_quantum",
      label: "Post-quantum",
      takeOver: ({ standing, problems }) => standing === "not_scanned" && problems.join(" "),
      render: ({ post_quantum }) => <Wrapped>{post_quantum.join(", ") || "None seen"}</Wrapped>,
    },
    {
      key: "others",
      label: "Also accepts",
      render: ({ others, versions }) => (
        <Wrapped>
          {others.join(", ") || "Nothing else"}
          <Detail>{versions.join(", ")}</Detail>
        </Wrapped>
      ),
    },
    {
      key: "keys",
      label: "Certificates or host keys",
      render: ({ keys, problems }) => (
        <Wrapped>
          {keys.join(", ") || "None seen"}
          <Text fz={12} c="var(--caution)">
            {problems.join(" ")}
          </Text>
        </Wrapped>
      ),
    },
  ];
  return (
    <>
      <DataTable label="Endpoints" columns={columns} items={shown} keyOf={({ id }) => id} />
      {pages > 1 && (
        <Pagination
          mt="sm"
          size="sm"
          total={pages}
          value={page}
          onChange={(to) => update({ page: to })}
          getControlProps={(control) => ({ "aria-label": `The ${control} page` })}
        />
      )}
    </>
  );
}

function Wrapped({ children }: { children: ReactNode }) {
  return <div style={{ whiteSpace: "normal", maxWidth: 300 }}>{children}</div>;
}
