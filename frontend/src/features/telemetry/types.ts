import type { Schemas } from "@/api/types";

export type DeviceUse = Schemas["DeviceUse-Output"];
export type Memory = Schemas["Memory-Output"];
export type Measured = Schemas["MeasurementView"];
export type Timeline = Schemas["JobTimeline"];
export type Flag = DeviceUse["flags"][number];
export type Side = DeviceUse["side"];

/** What a row's energy and a comparison's summed energy both say of where they come from. */
export type Provenance = Pick<
  Schemas["SummedEnergy"],
  "evidence" | "sensor" | "leaves_out" | "assumption"
>;
