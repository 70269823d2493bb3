import { Text } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";

import { useEstimate } from "@/api/get-estimate";
import type { Agent } from "@/api/types";
import { capitalised } from "@/shared/lib/format";
import { useUrlState } from "@/shared/lib/url-state";
import type { Needs } from "@/shared/run-form/placement";
import { RunForm } from "@/shared/run-form/run-form";
import { useRunDraft, type Problems } from "@/shared/run-form/use-run-draft";

import type { HandshakeSpec, Options } from "../types";
import { EstimateNotice } from "./estimate-notice";
import { TextField, type FormState } from "./fields";
import { DEFAULTS } from "./params";

interface Props<S> extends Pick<ComponentProps<typeof RunForm>, "size" | "presetTitle"> {
  agents: Agent[];
  options: Options;
  spec: S;
  problems: Problems;
  needs: Needs;
  presets?: (form: FormState<S>) => ReactNode;
  children: (form: FormState<S>, measuring: Agent[]) => ReactNode;
}

/** The frame of the TLS and the SSH form: the estimate, the time budget and the Run button. */
export function HandshakeForm<S extends HandshakeSpec>(props: Props<S>) {
  const { agents, options, spec, problems, needs, presets, children, ...words } = props;
  const [params] = useUrlState();
  const draft = useRunDraft(agents, needs);
  const [firstProblem] = Object.values(problems);
  const { estimate, error, stale } = useEstimate(firstProblem ? null : spec);
  const refusal = error && capitalised(error.message);

  const form: FormState<S> = {
    params,
    spec,
    options,
    change: draft.change,
    errors: {
      ...problems,
      // It is empty when the user first comes to it, which is no mistake yet.
      ...(!draft.tried && { host: undefined }),
      ...(error?.field && refusal && { [error.field]: refusal }),
      ...draft.refused,
    },
  };

  const notice = estimate ? (
    <EstimateNotice estimate={estimate} stale={stale} />
  ) : (
    refusal &&
    !draft.submit.error && (
      <Text role="alert" size="sm" c="var(--mantine-color-error)">
        {refusal}
      </Text>
    )
  );

  return (
    <RunForm
      {...words}
      draft={draft}
      spec={spec}
      problems={problems}
      presets={presets?.(form)}
      settings={
        <TextField
          form={form}
          name="max_seconds"
          label="Time budget (s)"
          placeholder={String(DEFAULTS.seconds)}
          description="Cells that do not fit in this time are skipped and listed. You can measure them later with Resume."
        />
      }
      notice={notice}
    >
      {children(form, draft.measuring)}
    </RunForm>
  );
}
