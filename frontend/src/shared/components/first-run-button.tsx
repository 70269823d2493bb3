import { Button, Text } from "@mantine/core";

import { useAgents } from "@/api/get-agents";
import { useCatalog } from "@/api/get-catalog";
import { useMay } from "@/api/identity";
import { useSubmitRun } from "@/api/submit-run";
import { defaultAgents } from "@/shared/lib/runs";

import { Failure, QueryView } from "./query-view";

/** Runs the `quick` suite and opens its page. */
export function FirstRunButton() {
  const [catalog, agents, submit] = [useCatalog(), useAgents(), useSubmitRun()];
  if (!useMay("member"))
    return <Text size="sm">A member or an admin can start the first run.</Text>;
  return (
    <QueryView query={catalog} what="the presets">
      {({ suites }) => {
        const suite = suites.find(({ name }) => name === "quick");
        if (!suite) return null;
        const run = () =>
          submit.mutate({
            spec: suite.spec,
            title: suite.title,
            agents: defaultAgents(agents.data ?? []),
            labels: [],
          });
        return (
          <>
            <Button size="md" mt="xs" loading={agents.isPending || submit.isPending} onClick={run}>
              Run a first comparison
            </Button>
            <Text size="sm" c="dimmed">
              {suite.description}
            </Text>
            {submit.error && <Failure title="The run was not started" error={submit.error} />}
          </>
        );
      }}
    </QueryView>
  );
}
