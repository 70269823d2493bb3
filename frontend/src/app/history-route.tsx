import { RatioCell } from "@/features/compare/components/ratio-cell";
import { HistoryPage } from "@/features/history/history-page";
import { MeasurementDrawer } from "@/features/measurement/measurement-drawer";

export default function HistoryRoute() {
  return (
    <>
      <HistoryPage RatioCell={RatioCell} />
      <MeasurementDrawer />
    </>
  );
}
