import { MeasurementHeading, NotMeasured } from "@/shared/components/measurement-parts";
import type { DetailsProps } from "@/shared/lib/workloads";

import { OutcomeChart } from "./components/outcome-chart";
import { Verdict } from "./components/verdict";

export default function ShorDetails({ measurement, children }: DetailsProps<"shor">) {
  const { row } = measurement;
  return (
    <>
      <div>
        <MeasurementHeading
          title={`Shor's algorithm: N = ${row.modulus}, a = ${row.base}`}
          detail="Simulated"
          measurement={measurement}
        />
      </div>
      {row.status === "ok" ? (
        <>
          <Verdict row={row} />
          <div>
            <OutcomeChart row={row} />
          </div>
        </>
      ) : (
        <NotMeasured row={row} />
      )}
      {children}
    </>
  );
}
