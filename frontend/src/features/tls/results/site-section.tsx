import { Stack } from "@mantine/core";

import { ChainTable, EndpointReport } from "@/shared/components/endpoint-report";
import { FactList } from "@/shared/components/fact-list";
import { Section } from "@/shared/components/section";
import type { Fact } from "@/shared/lib/host-facts";

import type { Site } from "../types";

export function SiteSection({ site, isStarted }: { site: Site; isStarted: boolean }) {
  const order = site.follows_client_order ? "Whichever the client lists first" : null;
  const refused: Fact = ["Refuses", site.refused_groups.join(", ") || "None of this run's groups"];
  const status: Fact = ["HTTP status", site.http_status?.toString() ?? null];
  if (site.scan)
    return (
      <Section
        title="The site"
        description="This lists every key exchange that the site accepts, whether or not it was timed."
      >
        <EndpointReport report={site.scan} more={[refused, status]} />
      </Section>
    );
  return (
    <Section
      title={isStarted ? "The server" : "The site"}
      description="This covers only the key exchanges that this run offered."
    >
      <Stack>
        <FactList
          facts={[
            ["Accepts", site.accepted_groups.join(", ")],
            refused,
            ["Prefers", site.preferred_group ?? order ?? undefined],
            ["Address", isStarted ? undefined : site.address],
            status,
          ]}
        />
        <ChainTable certificates={site.chain} />
      </Stack>
    </Section>
  );
}
