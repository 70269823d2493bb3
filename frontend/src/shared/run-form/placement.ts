/** Which agents a run goes to. The server checks the same again. */

import type { Agent, Run, WorkloadName } from "@/api/types";
import { distinct } from "@/shared/lib/lists";
import { defaultAgents } from "@/shared/lib/runs";

export interface Needs {
  workload: WorkloadName;
  /** Of each agent that measures. */
  capabilities?: string[];
  /** Given only by a spec that takes a server agent. */
  serverCapabilities?: string[];
}

export interface Placement {
  agents: string[];
  labels: string[];
  server: string | null;
}

export function readPlacement(params: URLSearchParams, fleet: Agent[], needs: Needs): Placement {
  const list = (name: string) => distinct(params.getAll(name).filter(Boolean));
  const server = needs.serverCapabilities ? params.get("server") || null : null;
  const labels = list("label");
  const others = fleet.filter(({ name }) => name !== server);
  const able = others.filter(
    (agent) => !agent.paused && obstacles(agent, needs.workload, needs.capabilities).length === 0,
  );
  const named = params.has("agent") || labels.length > 0;
  const agents = named ? list("agent") : defaultAgents(able.length > 0 ? able : others);
  return { agents: agents.filter((name) => name !== server), labels, server };
}

/** An empty `agent=` says that the user chose none, where no parameter means the default. */
export function placementParams({ agents, labels, server }: Placement) {
  return { agent: agents.length > 0 ? agents : [""], label: labels, server };
}

export function placementOf({ jobs }: Run): Placement {
  return {
    agents: distinct(jobs.filter(({ role }) => role !== "server").flatMap(({ agent }) => agent ?? [])),
    labels: [],
    server: jobs.find(({ role }) => role === "server")?.agent ?? null,
  };
}

export function hasLabels(agent: Agent, { labels, server }: Placement): boolean {
  return (
    labels.length > 0 &&
    agent.name !== server &&
    labels.every((each) => agent.labels.includes(each))
  );
}

export function measuringAgents(placement: Placement, fleet: Agent[]): Agent[] {
  return fleet.filter(
    (agent) => placement.agents.includes(agent.name) || hasLabels(agent, placement),
  );
}

/** Why an agent cannot take the run, with the remedy. One that has not reported may be able to. */
export function obstacles(agent: Agent, workload: WorkloadName, needed: string[] = []): string[] {
  if (agent.workloads.length > 0 && !agent.workloads.includes(workload))
    return ["Its pqlab is too old for this kind of run. Run “pqlab agent upgrade” there."];
  return agent.capabilities
    .filter(({ name, available }) => !available && needed.includes(name))
    .map(({ title, detail, remedy }) => `${title}: ${detail} ${remedy ?? ""}`.trim());
}

export function placementProblems(placement: Placement, fleet: Agent[], needs: Needs) {
  const problems: { agents?: string; labels?: string; server_agent?: string } = {};
  const unable = measuringAgents(placement, fleet)
    .filter((agent) => obstacles(agent, needs.workload, needs.capabilities).length > 0)
    .map(({ name }) => name);
  if (placement.agents.length + placement.labels.length === 0)
    problems.agents = "Choose at least one agent.";
  if (unable.length > 0) problems.agents = `${unable.join(", ")} cannot take this run.`;
  if (placement.labels.length > 0 && !fleet.some((agent) => hasLabels(agent, placement)))
    problems.labels = "No agent has all of these labels.";
  if (needs.serverCapabilities) {
    const server = fleet.find(({ name }) => name === placement.server);
    if (!server) problems.server_agent = "Choose the agent that serves.";
    else if (obstacles(server, needs.workload, needs.serverCapabilities).length > 0)
      problems.server_agent = `${server.name} cannot serve this run.`;
  }
  return problems;
}
