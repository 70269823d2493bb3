import type { components, operations } from "./schema.gen";

type Schemas = components["schemas"];

export type Agent = Schemas["AgentView"];
export type Catalog = Schemas["Catalog"];
export type CatalogEntry = Schemas["CatalogEntry"];
export type CompareQuery = NonNullable<operations["compare"]["parameters"]["query"]>;
export type Comparison = Schemas["Comparison"];
export type Contender = Schemas["MeasuredContender"];
export type Entry = Schemas["Entry"];
export type Figure = Schemas["Figure"];
export type Histogram = Schemas["Histogram"];
export type Host = Schemas["Host-Output"];
export type Job = Schemas["JobView"];
export type Limits = Schemas["Limits"];
export type Measurement = Schemas["MeasurementView"];
export type MeasurementDetail = Schemas["MeasurementDetail"];
export type NoiseWarning = Schemas["NoiseWarning"];
export type Pair = Schemas["Pair"];
export type Problem = Schemas["Problem"];
export type Ratio = Schemas["Ratio"];
export type Row = Schemas["PrimitiveRow-Output"];
export type Run = Schemas["RunView"];
export type RunPage = Schemas["RunPage"];
export type RunRequest = Schemas["RunRequest"];
export type Spec = Schemas["PrimitivesSpec-Input"];
export type Suite = Schemas["Suite"];
export type Unmeasured = Schemas["Unmeasured"];

export type Kind = Comparison["kind"];
export type Measure = Comparison["measure"];
export type Operation = Row["operation"];
export type Verdict = Ratio["verdict"];
