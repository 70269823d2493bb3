import { Alert, Anchor, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Measurement, NoiseWarning } from "@/api/types";
import { when } from "@/shared/lib/format";

import { ImportedBadge, ProvisionalBadge } from "./marks";
import { Caution } from "./notes";

/** `detail` opens the line that goes on "on MACHINE, from run N". */
export function MeasurementHeading({
  title,
  detail,
  measurement: { machine, run_id, provisional, row, samples_expired_at },
}: {
  title: string;
  detail: string;
  measurement: Measurement;
}) {
  return (
    <>
      <Group gap="xs">
        <Title order={3} fz={20} style={{ overflowWrap: "anywhere" }}>
          {title}
        </Title>
        {provisional && <ProvisionalBadge />}
        {row.evidence === "imported" && <ImportedBadge />}
      </Group>
      <Text size="sm" c="dimmed">
        {detail} on {machine}, from{" "}
        <Anchor component={Link} to={`/runs/${run_id}`} inherit>
          run {run_id}
        </Anchor>
      </Text>
      {samples_expired_at && (
        <Alert color="gray" py="xs" mt="xs">
          Its raw samples expired on {when(samples_expired_at)}, so no distribution can be drawn. The summaries remain.
        </Alert>
      )}
    </>
  );
}

export function NotMeasured({ row }: { row: Measurement["row"] }) {
  const failed = row.status === "failed";
  return (
    <Alert color={failed ? "red" : "gray"} title={failed ? "Failed" : "Unsupported"}>
      {row.error}
    </Alert>
  );
}

export function Warnings({ warnings }: { warnings: NoiseWarning[] }) {
  if (warnings.length === 0) return null;
  return (
    <Part title="Warnings">
      <Stack gap="xs">
        {warnings.map(({ code, evidence, remedy }) => (
          <Caution key={code + evidence}>
            <strong>{evidence}</strong> {remedy}
          </Caution>
        ))}
      </Stack>
    </Part>
  );
}

export function Part({
  title,
  description,
  children,
}: {
  title: string;
  description?: string;
  children: ReactNode;
}) {
  return (
    <section>
      <Title order={4} fz={15} mb={description ? 0 : 6}>
        {title}
      </Title>
      {description && (
        <Text size="xs" c="dimmed" mb="xs">
          {description}
        </Text>
      )}
      {children}
    </section>
  );
}
