import { Button, Stack, Text, TextInput } from "@mantine/core";
import { useState, type SyntheticEvent } from "react";

import { useSubmitRun } from "@/api/submit-run";
import type { Agent, Catalog } from "@/api/types";
import { Failure } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { capitalised, plural } from "@/shared/lib/format";
import { specParams } from "@/shared/lib/runs";
import { oneOf, useUrlState, type ParamChanges } from "@/shared/lib/url-state";

import {
  agentParams,
  FIELDS,
  formErrors,
  matchingSuite,
  readForm,
  toRequest,
  type FormErrors,
} from "../form";
import { supportFor } from "../support";
import { AgentChoice } from "./agent-choice";
import { AlgorithmPicker } from "./algorithm-picker";
import { ImplementationChoice } from "./implementation-choice";
import classes from "./new-run.module.css";
import { Presets } from "./presets";
import { SamplingChoice } from "./sampling-choice";

export function RunForm({ catalog, agents }: { catalog: Catalog; agents: Agent[] }) {
  const [params, update] = useUrlState();
  const [tried, setTried] = useState(false);
  const submit = useSubmitRun();

  const form = readForm(params, agents);
  const suite = matchingSuite(form, catalog.suites);
  const chosenAgents = agents.filter(({ name }) => form.agents.includes(name));
  const supportOf = (name: string) => supportFor(name, chosenAgents, form.implementations);
  const unsupported = form.algorithms.filter((name) => supportOf(name).unsupported);
  const problems = formErrors(form, catalog.limits);
  const refusedField = oneOf(submit.error?.field ?? null, FIELDS);
  const errors: FormErrors = {
    ...(tried
      ? problems
      : { iterations: form.iterations && problems.iterations, max_seconds: problems.max_seconds }),
    ...(submit.error && refusedField && { [refusedField]: capitalised(submit.error.message) }),
  };
  const blocked = refusedField !== undefined || (tried && Object.keys(problems).length > 0);

  function change(changes: ParamChanges) {
    if (submit.isError) submit.reset();
    update(changes);
  }

  function run(event: SyntheticEvent) {
    event.preventDefault();
    setTried(true);
    if (Object.keys(problems).length === 0) submit.mutate(toRequest(form, catalog.suites));
  }

  return (
    <form onSubmit={run} noValidate className={classes.form}>
      <Presets
        suites={catalog.suites}
        chosen={suite}
        onChoose={({ spec }) => change(specParams(spec))}
      />
      <AlgorithmPicker
        entries={catalog.algorithms}
        supportOf={supportOf}
        chosen={form.algorithms}
        error={errors.algorithms}
        onChange={(algorithm) => change({ algorithm })}
      />
      <div className={classes.settings}>
        <Card aria-label="Settings">
          <Stack gap="lg">
            <AgentChoice
              agents={agents}
              chosen={form.agents}
              error={errors.agents}
              onChange={(names) => change(agentParams(names))}
            />
            <ImplementationChoice
              agents={chosenAgents}
              chosen={form.implementations}
              error={errors.implementations}
              onChange={(implementation) => change({ implementation })}
            />
            <SamplingChoice form={form} errors={errors} onChange={change} />
            <TextInput
              label="Title (optional)"
              placeholder={suite?.title ?? "Named after its algorithms"}
              value={form.title}
              error={errors.title}
              onChange={(event) => change({ title: event.target.value })}
            />
          </Stack>
        </Card>
        <div className={classes.submit}>
          {submit.error && !refusedField && (
            <Failure title="The run was not started" error={submit.error} />
          )}
          {blocked && (
            <Text role="alert" size="sm" c="var(--mantine-color-error)">
              {Object.values(errors).filter(Boolean).join(" ")}
            </Text>
          )}
          {unsupported.length > 0 && (
            <Text size="xs" c="var(--caution)" lineClamp={3}>
              Unsupported with these agents and implementations: {unsupported.join(", ")}
            </Text>
          )}
          <Button type="submit" size="md" loading={submit.isPending}>
            Run
          </Button>
          <Text size="xs" c="dimmed" ta="center">
            {plural(form.algorithms.length, "algorithm")} on {plural(form.agents.length, "agent")}
          </Text>
        </div>
      </div>
    </form>
  );
}
