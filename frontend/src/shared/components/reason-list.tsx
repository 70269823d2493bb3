import { Stack, Text } from "@mantine/core";

import { distinct, grouped } from "@/shared/lib/lists";

export interface Absence {
  algorithm: string;
  /** The implementation, and the machine if there are several. */
  where: string;
  reason: string;
}

/** What has no time, with each reason given once. */
export function ReasonList({
  absences,
  failed = false,
}: {
  absences: Absence[];
  failed?: boolean;
}) {
  return (
    <Stack
      component="ul"
      gap={6}
      m={0}
      p={0}
      style={{ listStyle: "none", overflowWrap: "anywhere" }}
    >
      {grouped(absences, ({ where, reason }) => `${where}\n${reason}`).map(([key, group]) => (
        <Text component="li" key={key} size="sm">
          <Text span inherit fw={600}>
            {distinct(group.map(({ algorithm }) => algorithm)).join(", ")}
          </Text>{" "}
          on {group[0]?.where}:{" "}
          <Text span inherit c={failed ? "var(--mantine-color-error)" : "dimmed"}>
            {group[0]?.reason}
          </Text>
        </Text>
      ))}
    </Stack>
  );
}
