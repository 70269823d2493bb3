import type { Limits, PrimitivesSpec, Suite } from "@/api/types";
import { exact, parseNumber, parseWhole } from "@/shared/lib/format";
import { distinct } from "@/shared/lib/lists";

/** The form as typed. Numbers stay text until they are checked, so that none is clamped. */
export interface Form {
  algorithms: string[];
  implementations: string[];
  fixed: boolean;
  iterations: string;
  seconds: string;
}

/** By field, named as the server names them in a problem. */
export type FormErrors = Partial<Record<string, string>>;

export function readForm(params: URLSearchParams): Form {
  const list = (name: string) => distinct(params.getAll(name).filter(Boolean));
  return {
    algorithms: list("algorithm"),
    implementations: list("implementation"),
    fixed: params.get("sampling") === "fixed",
    iterations: params.get("iterations") ?? "",
    seconds: params.get("seconds") ?? "",
  };
}

export function formErrors(form: Form, limits: Limits): FormErrors {
  const errors: FormErrors = {};
  if (form.algorithms.length === 0) errors.algorithms = "Choose at least one algorithm.";
  const { iterations, max_seconds } = sampling(form);
  if (form.fixed && !within(iterations, limits.iterations)) {
    errors.iterations = `Iterations must be a whole number from 1 to the limit of ${exact(limits.iterations)}.`;
  }
  if (max_seconds !== null && !within(max_seconds, limits.seconds)) {
    errors.max_seconds = `The time cap must be from 1 to the limit of ${exact(limits.seconds)} seconds.`;
  }
  return errors;
}

export function toSpec(form: Form): PrimitivesSpec {
  const { algorithms, implementations } = form;
  return { workload: "primitives", algorithms, implementations, ...sampling(form) };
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
    iterations: form.fixed ? parseWhole(form.iterations) : null,
    max_seconds: form.fixed || form.seconds.trim() === "" ? null : parseNumber(form.seconds),
  };
}

function within(value: number | null, limit: number): boolean {
  return value !== null && value >= 1 && value <= limit;
}
