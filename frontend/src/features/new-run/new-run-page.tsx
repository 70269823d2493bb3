import { useAgents } from "@/api/get-agents";
import { useCatalog } from "@/api/get-catalog";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";

import { RunForm } from "./components/run-form";

export function NewRunPage() {
  const [catalog, agents] = [useCatalog(), useAgents()];
  return (
    <Page title="New run" subtitle="Start from a preset, or pick the algorithms yourself.">
      <QueryView query={catalog} what="the catalog">
        {(known) => (
          <QueryView query={agents} what="the agents">
            {(enrolled) => <RunForm catalog={known} agents={enrolled} />}
          </QueryView>
        )}
      </QueryView>
    </Page>
  );
}
