import { ComparePage } from "@/features/compare/compare-page";
import { MeasurementDrawer } from "@/features/measurement/measurement-drawer";

export default function CompareRoute() {
  return (
    <ComparePage renderDrawer={(operations) => <MeasurementDrawer operations={operations} />} />
  );
}
