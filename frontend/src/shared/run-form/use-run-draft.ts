import { useState } from "react";

import { useSubmitRun } from "@/api/submit-run";
import type { Agent } from "@/api/types";
import { capitalised } from "@/shared/lib/format";
import { useUrlState, type ParamChanges } from "@/shared/lib/url-state";

import { measuringAgents, readPlacement, type Needs } from "./placement";

/** Messages by field, named as the server names them. */
export type Problems = Partial<Record<string, string>>;
export type RunDraft = ReturnType<typeof useRunDraft>;

/** The state that every workload's form has. The URL holds all that was typed. */
export function useRunDraft(fleet: Agent[], needs: Needs) {
  const [params, update] = useUrlState();
  const [tried, setTried] = useState(false);
  const submit = useSubmitRun();
  const placement = readPlacement(params, fleet, needs);
  const { error } = submit;
  const refused: Problems = error?.field ? { [error.field]: capitalised(error.message) } : {};
  return {
    params,
    fleet,
    needs,
    placement,
    /** The chosen agents, by name or by label, without the server. */
    measuring: measuringAgents(placement, fleet),
    /** Run has been pressed, so what is still missing may be pointed out. */
    tried,
    setTried,
    submit,
    /** What the server said of one field. */
    refused,
    change: (changes: ParamChanges) => {
      if (submit.isError) submit.reset();
      update(changes);
    },
  };
}
