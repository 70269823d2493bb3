import type { operations } from "@/api/schema.gen";
import type { Schemas } from "@/api/types";

export type Band = Schemas["RuleBand"];
export type Contest = Schemas["MethodContest"];
export type Decision = Schemas["MethodDecision"];
export type HandoverOutcome = Schemas["HandoverOutcome"];
export type Handovers = Schemas["Handovers"];
export type JobSummary = Schemas["JobPolymulSummary"];
export type Orchestrator = Schemas["OrchestratorView"];
export type PolymulRow = Schemas["PolymulRow-Output"];
export type PolymulSpec = Schemas["PolymulSpec-Input"];
export type RuleTable = Schemas["RuleTable-Output"];
export type Scenario = NonNullable<operations["simulate_handovers"]["parameters"]["query"]>;
export type Standing = Schemas["MethodStanding"];
export type Summary = Schemas["PolymulSummary"];

export type FixedMethod = Decision["method"];
export type Method = Standing["method"];
