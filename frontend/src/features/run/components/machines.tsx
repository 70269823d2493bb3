import type { Job } from "@/api/types";
import { NothingHere } from "@/shared/components/empty-state";
import { FactList } from "@/shared/components/fact-list";
import { Section } from "@/shared/components/section";
import { hostFacts } from "@/shared/lib/host-facts";

export function Machines({ jobs }: { jobs: Job[] }) {
  if (!jobs.some(({ host }) => host))
    return <NothingHere>No job of this run has described its machine.</NothingHere>;
  return jobs.map(
    ({ id, host, machine, agent, role, imported }) =>
      host && (
        <Section
          key={id}
          title={`${role === "server" ? "Server" : "Machine"}: ${machine ?? agent}`}
          description={
            imported
              ? "These details come from the imported file."
              : "These details were recorded when the job started."
          }
        >
          <FactList facts={hostFacts(host)} />
        </Section>
      ),
  );
}
