import { ComparePage } from "@/features/compare/compare-page";
import { MeasurementDrawer } from "@/features/measurement/measurement-drawer";
import { SaveButton } from "@/features/saved/save-button";

export default function CompareRoute() {
  return (
    <ComparePage
      Save={SaveButton}
      renderDrawer={(operations) => <MeasurementDrawer operations={operations} />}
    />
  );
}
