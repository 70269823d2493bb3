/** What a workload gives the pages that all workloads share. `app/registry.ts` lists them. */

import { createContext, use, type ComponentType, type ReactNode } from "react";

import type {
  Agent,
  Comparison,
  ComparedPrimitive,
  MeasurementDetail,
  Run,
  Spec,
  WorkloadName,
} from "@/api/types";

import type { ParamChanges } from "./url-state";

export interface FormProps {
  /** Those that are not revoked. */
  agents: Agent[];
}

export interface ResultsProps<W = WorkloadName> {
  run: Run<W>;
}

export interface DetailsProps<W = WorkloadName> {
  measurement: MeasurementDetail<W>;
  /** The registry's `measurementParts`, to be placed under the main figures. */
  children?: ReactNode;
}

export interface ComparisonProps {
  comparison: Comparison;
  /** Those of the chosen measure, in words. */
  operations: string;
  measurementOf: (entry: ComparedPrimitive) => number | null;
}

/** Its components should be lazy, since the registry loads with every page. */
export interface Workload<W = WorkloadName> {
  title: string;
  /** The line under "New run". */
  description: string;
  /** A few words, such as "4 algorithms". */
  summary: (spec: Spec<W>) => string;
  /** The spec as its form keeps it in the URL. Edit adds `from`, the id of the run, for the rest. */
  specParams: (spec: Spec<W>) => ParamChanges;
  /** Built on `useRunDraft` and `RunForm`, in shared/run-form. */
  Form: ComponentType<FormProps>;
  /** The labels of the run page's first tabs, by name, if the results need more than one. */
  tabs?: Record<string, string>;
  /** It times nothing, so its runs have none of the registry's `runTabs`. */
  untimed?: true;
  Results: ComponentType<ResultsProps<W> & { tab: string }>;
  Details: ComponentType<DetailsProps<W>>;
}

export interface Registry {
  workloads: { [W in WorkloadName]: Workload<W> };
  /** On a timed run's page, after the tabs of its results. */
  runTabs: { name: string; label: string; Content: ComponentType<ResultsProps> }[];
  /** Shown in every measurement's drawer, under its main figures. */
  measurementParts: ComponentType<Pick<DetailsProps, "measurement">>[];
  /** Shown in Compare, under its sizes. */
  comparisonSections: ComponentType<ComparisonProps>[];
}

export const RegistryContext = createContext<Registry | null>(null);

export function useRegistry(): Registry {
  const registry = use(RegistryContext);
  if (!registry) throw new Error("The app did not provide its registry of workloads.");
  return registry;
}

/** The entry for a spec or a row. Give it only values of that same workload. */
export function useWorkload({ workload }: { workload: WorkloadName }): Workload {
  return useRegistry().workloads[workload] as unknown as Workload;
}
