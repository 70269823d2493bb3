import { Button, Group, NativeSelect } from "@mantine/core";

import { useAgents } from "@/api/get-agents";
import { useMay } from "@/api/identity";
import { useSubmitRun } from "@/api/submit-run";
import { EmptyState } from "@/shared/components/empty-state";
import { Page } from "@/shared/components/page";
import { Failure, QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { distinct } from "@/shared/lib/lists";
import { useUrlState } from "@/shared/lib/url-state";

import { useOrchestrator } from "./api/orchestrator";
import { Finding } from "./components/finding";
import { HandoverSection } from "./components/handover-section";
import { PresentChoice } from "./components/present-choice";
import { RulesSection } from "./components/rules-section";
import { ALL_METHODS, FIXED_METHODS } from "./methods";
import { FITTING, HELD_OUT, REPETITIONS } from "./presets";
import type { Orchestrator, PolymulSpec } from "./types";

export default function OrchestratorPage() {
  const [params, update] = useUrlState();
  const agents = useAgents();
  const names = agents.data?.filter((each) => !each.revoked).map((each) => each.name) ?? [];
  const agent = params.get("agent") ?? names[0];
  return (
    <Page
      title="Orchestrator"
      subtitle="The orchestrator chooses the fastest way to multiply polynomials, from the degree, the free cores and the CPU load."
      actions={
        names.length > 1 && (
          <NativeSelect
            aria-label="Agent"
            data={names}
            value={agent}
            onChange={(event) => update({ agent: event.currentTarget.value })}
          />
        )
      }
    >
      <QueryView query={agents} what="the agents">
        {() =>
          agent ? (
            <OfAgent key={agent} agent={agent} />
          ) : (
            <EmptyState title="No agent is enrolled">
              The rules come from an agent's runs.
            </EmptyState>
          )
        }
      </QueryView>
    </Page>
  );
}

function OfAgent({ agent }: { agent: string }) {
  return (
    <QueryView query={useOrchestrator(agent)} what="the rules">
      {(view) => <Sections view={view} />}
    </QueryView>
  );
}

function Sections({ view }: { view: Orchestrator }) {
  const { agent, rules, summary } = view;
  const mayRun = useMay("member");
  const submit = useSubmitRun();
  const start = (title: string, spec: Omit<PolymulSpec, "workload" | "repetitions">) =>
    submit.mutate({
      title,
      agents: [agent],
      labels: [],
      spec: { workload: "polymul", repetitions: REPETITIONS, ...spec },
    });
  const measure = () => start("Fit the orchestrator", { ...FITTING, methods: FIXED_METHODS });
  const failure = submit.error && <Failure title="The run did not start" error={submit.error} />;
  if (!rules)
    return (
      <EmptyState
        title={`${agent} has no rules yet`}
        description="They are derived from a run that times every method, at seven degrees and five loads. It takes a minute or two."
      >
        <Button loading={submit.isPending} disabled={!mayRun} onClick={measure}>
          Measure this agent
        </Button>
        {failure}
      </EmptyState>
    );
  const degrees = distinct(summary.contests.map((each) => each.degree));
  const tryAuto = () =>
    start("Auto on other degrees and loads", { ...HELD_OUT, methods: ALL_METHODS, rules });
  return (
    <>
      <Card aria-label="Answer">
        <Finding summary={summary} />
        {mayRun && (
          <Group gap="xs" mt="md">
            <Button variant="default" disabled={submit.isPending} onClick={measure}>
              Measure again
            </Button>
            <Button variant="default" disabled={submit.isPending} onClick={tryAuto}>
              Test these rules against every method
            </Button>
          </Group>
        )}
      </Card>
      {failure}
      <RulesSection view={view} rules={rules} />
      <PresentChoice agent={agent} />
      {degrees.length > 0 && <HandoverSection agent={agent} degrees={degrees} />}
    </>
  );
}
