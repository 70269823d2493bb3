import { Alert, Text } from "@mantine/core";

import { FactList } from "@/shared/components/fact-list";
import HistogramChart from "@/shared/components/histogram-chart";
import { MeasurementHeading, Part, Warnings } from "@/shared/components/measurement-parts";
import { capitalised, exact, plural } from "@/shared/lib/format";
import { familyColour } from "@/shared/lib/colours";
import { useFamilyOf } from "@/shared/lib/use-family";
import { hostFacts, type Fact } from "@/shared/lib/host-facts";
import type { DetailsProps } from "@/shared/lib/workloads";

import { absenceOf, labelOf, reasonOf, scenarioOf } from "../wording";
import {
  flightFacts,
  handshakeFacts,
  libraryFacts,
  linkFacts,
  methodFacts,
  missingFacts,
} from "./facts";
import { SidesTable, TimesTable } from "./tables";

export default function TlsDetails({
  measurement,
  children,
}: DetailsProps<"tls"> | DetailsProps<"ssh">) {
  const familyOf = useFamilyOf();
  const { row, histogram } = measurement;
  const absence = absenceOf(row);
  const failures = Object.entries(row.failures).map(([reason, count]): Fact => [
    capitalised(reason),
    plural(count, "connection"),
  ]);
  return (
    <>
      <div>
        <MeasurementHeading
          title={labelOf(row)}
          detail={scenarioOf(row)}
          measurement={measurement}
        />
        {row.notes.map((note) => (
          <Text key={note} role="note" size="xs" c="dimmed" mt={4}>
            {note}
          </Text>
        ))}
      </div>
      {absence ? (
        <Alert color={absence === "Failed" ? "red" : "gray"} title={absence}>
          {capitalised(reasonOf(row))}
        </Alert>
      ) : (
        <Part
          title="Times"
          description={`Over the ${exact(row.completed)} of ${plural(row.attempted, "connection")} that completed.`}
        >
          <TimesTable row={row} />
        </Part>
      )}
      <Facts title="Failures" facts={failures} />
      <Warnings warnings={row.warnings} />
      {histogram && (
        <Part
          title="Distribution"
          description={`Every completed handshake${row.workload === "tls" ? " from ClientHello to Finished" : ""}, in log-spaced bins.`}
        >
          <HistogramChart
            histogram={histogram}
            row={row}
            colour={familyColour(familyOf(row.kex))}
            of="one handshake"
          />
        </Part>
      )}
      {children}
      {!absence && (
        <Part title="Both sides" description="Times and bytes are means over the connections.">
          <SidesTable row={row} />
        </Part>
      )}
      <Facts title="Flights" facts={flightFacts(row)} />
      <Facts title="Link" facts={linkFacts(row)} />
      <Facts title="Connection" facts={handshakeFacts(row)} />
      <Facts title="Missing values" facts={missingFacts(row)} />
      <Facts title="Libraries" facts={libraryFacts(row)} />
      <Facts title="Method" facts={methodFacts(measurement)} />
      <Facts title="Server's machine" facts={row.server_host ? hostFacts(row.server_host) : []} />
    </>
  );
}

function Facts({ title, facts }: { title: string; facts: Fact[] }) {
  if (facts.every(([, value]) => value === undefined)) return null;
  return (
    <Part title={title}>
      <FactList facts={facts} />
    </Part>
  );
}
