import { Button, Tabs } from "@mantine/core";
import { Suspense } from "react";
import { Link, useSearchParams } from "react-router";

import { useAgents } from "@/api/get-agents";
import { useMay } from "@/api/identity";
import type { WorkloadName } from "@/api/types";
import { EmptyState } from "@/shared/components/empty-state";
import { Page } from "@/shared/components/page";
import { Loading, QueryView } from "@/shared/components/query-view";
import classes from "@/shared/components/tabs.module.css";
import { oneOf, withParams } from "@/shared/lib/url-state";
import { useRegistry } from "@/shared/lib/workloads";

export function NewRunPage() {
  const { workloads } = useRegistry();
  const [params, setParams] = useSearchParams();
  const [mayStart, fleet] = [useMay("member"), useAgents()];
  const names = Object.keys(workloads) as WorkloadName[];
  const chosen = oneOf(params.get("workload"), names) ?? "primitives";
  const { Form, description } = workloads[chosen];

  // Workloads may use one parameter for different things, so only the agents carry over.
  function choose(workload: string | null) {
    const kept = { workload, agent: params.getAll("agent"), label: params.getAll("label") };
    if (workload !== chosen) setParams(withParams(new URLSearchParams(), kept));
  }

  if (!mayStart) return <ForMembers />;
  return (
    <Page title="New run" subtitle={description}>
      <Tabs value={chosen} onChange={choose} classNames={{ tab: classes.tab }}>
        <Tabs.List aria-label="What to measure">
          {names.map((name) => (
            <Tabs.Tab key={name} value={name}>
              {workloads[name].title}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={chosen} pt="lg">
          <QueryView query={fleet} what="the agents">
            {(agents) => (
              <Suspense fallback={<Loading />}>
                <Form agents={agents.filter(({ revoked }) => !revoked)} />
              </Suspense>
            )}
          </QueryView>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}

function ForMembers() {
  return (
    <Page title="New run">
      <EmptyState
        title="Viewers cannot start runs"
        description="You can read every result. To measure, ask an admin to make you a member."
      >
        <Button component={Link} to="/runs" variant="default">
          See the runs
        </Button>
      </EmptyState>
    </Page>
  );
}
