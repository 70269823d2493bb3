import { Button, Stack, Text, TextInput } from "@mantine/core";
import type { ReactNode, SyntheticEvent } from "react";

import type { RunRequest } from "@/api/types";
import { Failure } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { plural } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";

import { AgentChoice } from "./agent-choice";
import { placementProblems } from "./placement";
import classes from "./run-form.module.css";
import type { Problems, RunDraft } from "./use-run-draft";

interface Props {
  draft: RunDraft;
  /** Sent only when there are no `problems`. */
  spec: RunRequest["spec"];
  problems: Problems;
  /** The run's title unless the user gives one. */
  presetTitle?: string;
  /** How much the run measures, such as "4 algorithms". */
  size: string;
  presets?: ReactNode;
  /** Fields for the side column, between the agents and the title. */
  settings?: ReactNode;
  /** Shown just above Run. */
  notice?: ReactNode;
  children: ReactNode;
}

/** A workload's fields, with the agents, the title and Run beside them. */
export function RunForm({ draft, spec, presetTitle, size, ...parts }: Props) {
  const { placement, submit, refused } = draft;
  const title = draft.params.get("title") ?? "";
  const problems = { ...parts.problems, ...placementProblems(placement, draft.fleet, draft.needs) };
  const errors: Problems = { ...(draft.tried && problems), ...refused };
  const missing = Object.values(problems).find(Boolean);
  const messages = distinct(Object.values(errors).filter(Boolean));

  function run(event: SyntheticEvent) {
    event.preventDefault();
    draft.setTried(true);
    if (Object.values(problems).some(Boolean)) return;
    submit.mutate({
      spec,
      agents: placement.agents,
      labels: placement.labels,
      server_agent: placement.server,
      title: title.trim() || (presetTitle ?? null),
    });
  }

  return (
    <form onSubmit={run} noValidate className={classes.form}>
      {parts.presets}
      <Stack gap="lg">{parts.children}</Stack>
      <div className={classes.settings}>
        <Card aria-label="Settings">
          <Stack gap="lg">
            <AgentChoice draft={draft} errors={errors} />
            {parts.settings}
            <TextInput
              label="Title (optional)"
              placeholder={presetTitle ?? "Named after what it measures"}
              value={title}
              error={errors.title}
              onChange={(event) => draft.change({ title: event.target.value })}
            />
          </Stack>
        </Card>
        <div className={classes.submit}>
          {submit.error && !submit.error.field && (
            <Failure title="The run was not started" error={submit.error} />
          )}
          {messages.length > 0 && (
            <Text role="alert" size="sm" c="var(--mantine-color-error)">
              {messages.join(" ")}
            </Text>
          )}
          {parts.notice}
          <Button type="submit" size="md" loading={submit.isPending}>
            Run
          </Button>
          <Text size="xs" c="dimmed" ta="center">
            {(!draft.tried && missing) || `${size} on ${plural(draft.measuring.length, "agent")}`}
          </Text>
        </div>
      </div>
    </form>
  );
}
