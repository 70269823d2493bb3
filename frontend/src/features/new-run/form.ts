import type { Agent, Limits, RunRequest, Suite } from "@/api/types";
import { exact } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";
import { defaultAgents } from "@/shared/lib/runs";

/** The form as typed. Numbers stay text until they are checked, so that none is clamped. */
export interface Form {
  algorithms: string[];
  implementations: string[];
  agents: string[];
  fixed: boolean;
  iterations: string;
  seconds: string;
  title: string;
}

/** Named as the server names them in a problem. */
export const FIELDS = [
  "algorithms",
  "implementations",
  "agents",
  "iterations",
  "max_seconds",
  "title",
] as const;
export type FormErrors = Partial<Record<(typeof FIELDS)[number], string>>;

export function readForm(params: URLSearchParams, agents: Agent[]): Form {
  const list = (name: string) => distinct(params.getAll(name).filter(Boolean));
  return {
    algorithms: list("algorithm"),
    implementations: list("implementation"),
    agents: params.has("agent") ? list("agent") : defaultAgents(agents),
    fixed: params.get("sampling") === "fixed",
    iterations: params.get("iterations") ?? "",
    seconds: params.get("seconds") ?? "",
    title: params.get("title") ?? "",
  };
}

/** An empty `agent=` says that the user chose none, where no parameter means the default. */
export function agentParams(agents: string[]) {
  return { agent: agents.length > 0 ? agents : [""] };
}

export function formErrors(form: Form, limits: Limits): FormErrors {
  const errors: FormErrors = {};
  if (form.algorithms.length === 0) errors.algorithms = "Choose at least one algorithm.";
  if (form.agents.length === 0) errors.agents = "Choose at least one agent.";
  const { iterations, max_seconds } = sampling(form);
  if (form.fixed && !(Number.isInteger(iterations) && within(iterations, limits.iterations))) {
    errors.iterations = `Iterations must be a whole number from 1 to the limit of ${exact(limits.iterations)}.`;
  }
  if (max_seconds !== null && !within(max_seconds, limits.seconds)) {
    errors.max_seconds = `The time cap must be from 1 to the limit of ${exact(limits.seconds)} seconds.`;
  }
  return errors;
}

export function toRequest(form: Form, suites: Suite[]): RunRequest {
  const { algorithms, implementations, agents } = form;
  return {
    spec: { workload: "primitives", algorithms, implementations, ...sampling(form) },
    agents,
    labels: [],
    title: form.title.trim() || (matchingSuite(form, suites)?.title ?? null),
  };
}

/** The preset that measures the same contenders, however they are sampled. */
export function matchingSuite(form: Form, suites: Suite[]): Suite | undefined {
  const same = (a: string[], b: string[]) =>
    a.length === b.length && a.every((each) => b.includes(each));
  return suites.find(
    ({ spec }) =>
      same(spec.algorithms, form.algorithms) && same(spec.implementations, form.implementations),
  );
}

function sampling(form: Form) {
  return {
    iterations: form.fixed ? parseNumber(form.iterations) : null,
    max_seconds: form.fixed || form.seconds.trim() === "" ? null : parseNumber(form.seconds),
  };
}

// A comma counts only between thousands: "1,5" may mean one and a half, and must not become 15.
function parseNumber(text: string): number {
  const plain = text.trim();
  return /^(\d+|\d{1,3}(,\d{3})+)(\.\d{1,2})?$/.test(plain)
    ? Number(plain.replaceAll(",", ""))
    : NaN;
}

function within(value: number | null, limit: number): boolean {
  return value !== null && value >= 1 && value <= limit;
}
