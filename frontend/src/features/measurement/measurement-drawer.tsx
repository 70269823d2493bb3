import { Drawer, SegmentedControl, Stack } from "@mantine/core";

import type { Operation } from "@/api/types";
import { QueryView } from "@/shared/components/query-view";
import { useOpenMeasurement } from "@/shared/lib/url-state";

import { useMeasurement } from "./api/get-measurement";
import { MeasurementView } from "./components/measurement-view";

interface Props {
  /** The same contender's measurements, to switch between. */
  operations?: { id: number; operation: Operation }[];
}

export function MeasurementDrawer({ operations = [] }: Props) {
  const [id, open] = useOpenMeasurement();
  return (
    <Drawer
      opened={id !== undefined}
      onClose={() => open(null)}
      position="right"
      size={680}
      title="Measurement"
    >
      <Stack gap="lg">
        {operations.length > 1 && (
          <SegmentedControl
            aria-label="Operation"
            data={operations.map((each) => ({ value: String(each.id), label: each.operation }))}
            value={String(id)}
            onChange={(value) => open(Number(value))}
          />
        )}
        {id !== undefined && <Loaded id={id} />}
      </Stack>
    </Drawer>
  );
}

function Loaded({ id }: { id: number }) {
  return (
    <QueryView query={useMeasurement(id)} what="the measurement">
      {(measurement) => <MeasurementView measurement={measurement} />}
    </QueryView>
  );
}
