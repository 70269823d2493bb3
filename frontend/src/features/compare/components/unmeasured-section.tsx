import { Stack, Title } from "@mantine/core";

import type { Comparison, Unmeasured } from "@/api/types";
import { ReasonList } from "@/shared/components/reason-list";
import { Section } from "@/shared/components/section";
import { capitalised } from "@/shared/lib/format";
import { distinct, grouped } from "@/shared/lib/lists";

export function UnmeasuredSection({
  comparison: { unmeasured, entries },
}: {
  comparison: Comparison;
}) {
  if (unmeasured.length === 0) return null;
  const severalMachines =
    distinct([...entries, ...unmeasured].map(({ machine }) => machine)).length > 1;
  const absence = ({ key, algorithm, implementation, machine, error }: Unmeasured) => ({
    algorithm,
    where: severalMachines ? `${implementation} (${machine})` : implementation,
    reason: entries.some((entry) => entry.key === key)
      ? `${error} (The time above is from an earlier run.)`
      : error,
  });
  return (
    <Section title="Not measured" description="The latest attempt at these gave no time.">
      <Stack>
        {grouped(unmeasured, ({ status }) => status).map(([status, group]) => (
          <div key={status}>
            <Title order={3} fz="xs" c="dimmed" mb={4}>
              {capitalised(status)}
            </Title>
            <ReasonList absences={group.map(absence)} failed={status === "failed"} />
          </div>
        ))}
      </Stack>
    </Section>
  );
}
