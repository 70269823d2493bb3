import { Group, List, Stack, Text } from "@mantine/core";

import { Headline } from "@/shared/components/headline";
import { ProvisionalBadge } from "@/shared/components/marks";
import { Caution } from "@/shared/components/notes";
import { Card } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import { isActive } from "@/shared/lib/runs";
import { unbroken } from "@/shared/lib/unbroken";

import { useTlsOptions } from "../api/get-options";
import type { Scenario } from "../types";
import { CHAIN_LABELS, MEASURE_LABELS, meaningOf, OPTION_LABELS, reasonOf } from "../wording";
import { doubtsOf, loadAnswer, siteAnswer, troubleOf } from "./findings";
import { ScenarioTable } from "./scenario-table";
import type { View } from "./view";

const MOST_SCENARIOS_LISTED = 12;
const HEADLINE_SIZE = { base: 16, sm: 20 };

export function Answer({ view }: { view: View }) {
  const { run, tls, job, analysis, scenario } = view;
  const groups = useTlsOptions().data?.key_exchanges;
  const entries = analysis.scenarios.flatMap((each) => each.entries);
  // A site's refusals are findings, which its own section lists.
  const trouble = troubleOf(
    entries.filter((each) => !analysis.site?.refused_groups.includes(each.kex)),
  );
  const quantumSafe = (name: string) =>
    groups?.some((each) => each.name === name && each.generation !== "classical") ?? false;
  // The question about a server that pqlab starts is what it costs, as for its own.
  const site =
    analysis.site &&
    !tls?.server &&
    groups &&
    siteAnswer(analysis.site, tls?.target?.host ?? "", quantumSafe);
  const headline = scenario.headline ?? whyNoHeadline(scenario);
  const overall = site || loadAnswer(analysis);
  const own = run.jobs.find(({ id }) => id === job.job_id);
  // A resumed job's kept rows are final, but its answer is not.
  const going = own !== undefined && isActive(own);
  const stopped =
    own &&
    !going &&
    own.status !== "finished" &&
    `It stopped early, so this covers only the ${plural(entries.length, "cell")} that it reached.`;
  const details = overall ? "" : scenario.answers.map(({ detail }) => detail).join(" ");
  const doubts = [stopped, trouble, ...doubtsOf(scenario)]
    .filter((doubt) => typeof doubt === "string")
    .filter((doubt) => !details.includes(doubt));
  const where = overall ? analysis.sweeps.find(({ axis }) => axis === "concurrency") : undefined;
  const options = Object.entries(OPTION_LABELS).flatMap(([name, label]) =>
    tls?.[name as keyof typeof OPTION_LABELS] ? [label] : [],
  );
  const chain = tls?.chain && tls.chain !== "private" && CHAIN_LABELS[tls.chain];
  const clients = run.jobs.filter(({ role }) => role !== "server");
  const agent = clients.length > 1 && own?.agent;
  const caveats = [
    `${MEASURE_LABELS[scenario.measure]}: ${meaningOf(scenario.measure, run.spec.workload)}`,
    analysis.baseline && !analysis.baseline_is_classical && "The baseline is not classical.",
    ...analysis.caveats,
  ].filter((caveat) => typeof caveat === "string");

  return (
    <Card aria-label="Answer">
      <Stack gap="xs">
        <Group gap="xs">
          <Text size="sm" fw={650} c="dimmed">
            {[agent, (where ?? scenario).label, chain, ...options].filter(Boolean).join(" · ")}
          </Text>
          {(job.provisional || going) && <ProvisionalBadge />}
        </Group>
        {overall || scenario.answers.length === 0 ? (
          <Headline fz={HEADLINE_SIZE}>{overall || headline}</Headline>
        ) : (
          scenario.answers.map(({ topic, sentence, detail }) => (
            <div key={topic}>
              <Headline fz={HEADLINE_SIZE}>{sentence}</Headline>
              {detail && <Text mt={2}>{unbroken(detail)}</Text>}
            </div>
          ))
        )}
        {overall && (
          <Text>
            {where && `${scenario.label}: `}
            {unbroken(headline)}
          </Text>
        )}
        {doubts.length > 0 && (
          <Caution>
            {doubts.map((text) => (
              <div key={text}>{text}</div>
            ))}
          </Caution>
        )}
        {analysis.scenarios.length > 1 && analysis.scenarios.length <= MOST_SCENARIOS_LISTED && (
          <ScenarioTable view={view} />
        )}
        <List size="sm" c="dimmed" spacing={2}>
          {caveats.map((caveat) => (
            <List.Item key={caveat}>{caveat}</List.Item>
          ))}
        </List>
      </Stack>
    </Card>
  );
}

function whyNoHeadline({ entries }: Scenario): string {
  if (entries.some(({ box }) => box))
    return "The baseline has no time here, so nothing is compared.";
  const cause = entries.find(({ status }) => status === "failed") ?? entries[0];
  return cause?.error
    ? `No contender has a time. ${cause.label}: ${reasonOf(cause)}`
    : "No contender has a time for this measure.";
}
