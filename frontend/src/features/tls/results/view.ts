import type { Run } from "@/api/types";

import type { Analysis, Entry, JobAnalysis, Scenario } from "../types";

/** What every section of the results is given: one job's analysis, and the chosen scenario. */
export interface View {
  run: Run<"tls">;
  job: JobAnalysis;
  analysis: Analysis;
  scenario: Scenario;
  /** Opens the drawer of a cell's row. */
  open: (entry: Entry) => void;
}
