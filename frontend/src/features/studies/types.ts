import type { Schemas } from "@/api/types";

export type Study = Schemas["StudyOutline"];
export type StudyRun = Schemas["StudyRunView"];
export type StudyRunSummary = Schemas["StudyRunSummary"];
export type StudyRequest = Schemas["StudyRequest"];
export type CheckedStudy = Schemas["CheckedStudy"];
export type Report = Schemas["StudyReport"];
export type Claim = Schemas["ClaimReport"];
export type Check = Schemas["CheckReport"];
export type Exhibit = Schemas["ExhibitReport"];
export type ExhibitRow = Schemas["ExhibitRow"];
export type Cell = Schemas["StudyCell"];
export type Value = Schemas["StudyValue"];
