import { Anchor, Button, Checkbox, List, NumberInput, Radio, Stack, Text } from "@mantine/core";
import type { SyntheticEvent } from "react";

import { useAgents } from "@/api/get-agents";
import { useMay } from "@/api/identity";
import { Failure } from "@/shared/components/query-view";
import { Card, Section } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/url-state";
import { AgentChoice } from "@/shared/run-form/agent-choice";
import { placementProblems } from "@/shared/run-form/placement";
import classes from "@/shared/run-form/run-form.module.css";
import { useRunDraft } from "@/shared/run-form/use-run-draft";

import { useStartStudy } from "../api/studies";
import type { Study } from "../types";
import { sizeTitle } from "../wording";
import { Method } from "./method";

const SIZE_HINTS = {
  tiny: "Only shows that it runs",
  quick: "Fewer samples and settings",
  full: "All of the paper's settings",
};

/** `definition` is the text of a study that is no preset. */
export function StartForm({ study, definition }: { study: Study; definition?: string }) {
  const [params] = useUrlState();
  const fleet = useAgents().data ?? [];
  const twoAgents = study.takes_server && params.has("two");
  const draft = useRunDraft(
    fleet,
    twoAgents
      ? { workload: "tls", serverCapabilities: ["tls-serving"] }
      : { workload: "primitives" },
  );
  const [start, mayStart] = [useStartStudy(), useMay("member")];
  const named = (name: string | null) => study.sizes.find((each) => each.name === name);
  const size = named(params.get("size")) ?? named("quick") ?? study.sizes[0];
  const problems = placementProblems(draft.placement, fleet, draft.needs);
  const minutes = size?.has_budget ? params.get("minutes") : null;

  function run(event: SyntheticEvent) {
    event.preventDefault();
    draft.setTried(true);
    if (!size || Object.values(problems).some(Boolean)) return;
    start.mutate({
      ...(definition ? { definition } : { study: study.name }),
      size: size.name,
      budget_seconds: minutes ? Number(minutes) * 60 : null,
      agents: draft.placement.agents,
      labels: draft.placement.labels,
      server_agent: draft.placement.server,
    });
  }

  return (
    <form onSubmit={run} noValidate className={classes.form}>
      <Stack gap="lg">
        <Section title="The claims that it tests">
          <List size="sm" spacing={4}>
            {study.claims.map((claim, index) => (
              <List.Item key={index}>{claim}</List.Item>
            ))}
          </List>
        </Section>
        <Method study={study} />
        {!definition && (
          <Anchor
            size="sm"
            href={`/api/studies/${study.name}/file`}
            download={`${study.name}.toml`}
          >
            Download this study's file as a template for your own
          </Anchor>
        )}
      </Stack>
      <div className={classes.settings}>
        <Card aria-label="Settings">
          <Stack gap="lg">
            <AgentChoice draft={draft} errors={draft.tried ? problems : {}} />
            {study.takes_server && (
              <Checkbox
                label="A second agent is the server"
                checked={twoAgents}
                onChange={() => draft.change({ two: twoAgents ? null : "yes" })}
              />
            )}
            <Radio.Group
              label="Size"
              value={size?.name}
              onChange={(name) => draft.change({ size: name, minutes: null })}
            >
              <Stack gap="xs" mt={6}>
                {study.sizes.map((each) => (
                  <Radio
                    key={each.name}
                    value={each.name}
                    label={sizeTitle(each)}
                    description={SIZE_HINTS[each.name]}
                  />
                ))}
              </Stack>
            </Radio.Group>
            {size?.has_budget && (
              <NumberInput
                label="Time budget in minutes"
                description="Measurements that do not fit are skipped, and the report lists them."
                placeholder={String(size.minutes)}
                allowNegative={false}
                value={minutes ?? ""}
                onChange={(value) => draft.change({ minutes: String(value) })}
              />
            )}
          </Stack>
        </Card>
        <div className={classes.submit}>
          {start.error && <Failure title="The study was not started" error={start.error} />}
          <Button type="submit" size="md" loading={start.isPending} disabled={!mayStart}>
            Run the study
          </Button>
          <Text size="xs" c="dimmed" ta="center">
            {mayStart
              ? `${plural(size?.runs ?? 0, "run")} on ${plural(draft.measuring.length, "agent")}`
              : "Only a member or an admin can start a study."}
          </Text>
        </div>
      </div>
    </form>
  );
}
