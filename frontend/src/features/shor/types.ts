import type { Schemas } from "@/api/types";

export type Outcome = Schemas["ShorOutcome"];
export type Processor = Schemas["Processor"];
export type ResourceEstimate = Schemas["ResourceEstimate"];
export type ResourceFigure = Schemas["ResourceFigure"];
export type ResourceNeed = Schemas["ResourceNeed"];
export type ShorRow = Schemas["ShorRow-Output"];
