import type { Agent, Job, Run, PrimitivesSpec } from "@/api/types";

import { withParams } from "./url-state";

export function isActive({ status }: Run | Job): boolean {
  return status === "queued" || status === "running";
}

export function rowCounts(run: Run): Job["rows"] {
  const total = (status: keyof Job["rows"]) =>
    run.jobs.reduce((sum, job) => sum + job.rows[status], 0);
  return { ok: total("ok"), failed: total("failed"), unsupported: total("unsupported") };
}

/** The agent to use when the user has named none: an idle one if there is one. */
export function defaultAgents(agents: Agent[]): string[] {
  const inState = (state: Agent["state"]) => agents.find((agent) => agent.state === state);
  const agent = inState("online") ?? inState("busy") ?? agents[0];
  return agent ? [agent.name] : [];
}

/** A spec as the New run form keeps it in the URL. */
export function specParams(spec: PrimitivesSpec) {
  return {
    algorithm: spec.algorithms,
    implementation: spec.implementations,
    sampling: spec.iterations ? "fixed" : null,
    iterations: spec.iterations ?? null,
    seconds: spec.max_seconds ?? null,
  };
}

export function newRunPath(spec: PrimitivesSpec, agents: string[] = []): string {
  return `/runs/new?${withParams(new URLSearchParams(), { ...specParams(spec), agent: agents })}`;
}
