import { Box, SimpleGrid, Stack, Text } from "@mantine/core";

import { Section } from "@/shared/components/section";
import { exact } from "@/shared/lib/format";

import { Legend, Swatch } from "../components/marks";
import classes from "../readiness.module.css";
import type { Portfolio } from "../types";
import { day, entries, paint, PHASES, STATUSES } from "../wording";

const DAYS_SHOWN = 8;

// A system that keeps its fallback is still vulnerable, but has a part of the bar to itself.
const { vulnerable, ...OTHER_STATUSES } = STATUSES;
const PARTS = {
  vulnerable,
  add_hybrid: { title: "Hybrid added, fallback kept", colour: "orange" },
  change_certificates: { title: "Certificates changed, fallback kept", colour: "yellow" },
  ...OTHER_STATUSES,
};

export function ProgressSection({ portfolio: { summary, progress } }: { portfolio: Portfolio }) {
  const days = spreadOut(progress).map(({ day, counts, stages }) => {
    const parts: Record<string, number> = { ...counts, ...stages };
    parts.vulnerable = (counts.vulnerable ?? 0) - total(stages);
    return { day, counts: parts };
  });
  const most = Math.max(1, ...days.map(({ counts }) => total(counts)));
  return (
    <Section
      title="Progress"
      description="The numbers count the systems by their next phase. The bars show the state of their cryptography over time."
    >
      <SimpleGrid cols={{ base: 2, xs: 4 }} mb="lg" spacing="xs">
        {entries(PHASES).map(([phase, { title }]) => (
          <div key={phase}>
            <Text fz={22} fw={650} lh={1.2}>
              {exact(summary.phases[phase] ?? 0)}
            </Text>
            <Text size="xs" c="dimmed">
              {title}
            </Text>
          </div>
        ))}
      </SimpleGrid>
      <Stack gap={6} mb="sm">
        {days.map(({ day: date, counts }) => (
          <Box key={date} display="flex" fz="xs" style={{ alignItems: "center" }}>
            <Box w={90} flex="none">
              {day(date)}
            </Box>
            <Box className={classes.stack} h={20} flex={total(counts) / most}>
              {entries(PARTS).map(
                ([status, look]) =>
                  Boolean(counts[status]) && (
                    <Box
                      key={status}
                      flex={counts[status]}
                      bg={paint(look)}
                      c={status === "hybrid" ? "white" : "#111"}
                      fw={600}
                      ta="center"
                      lh="20px"
                      title={look.title}
                    >
                      {counts[status]}
                    </Box>
                  ),
              )}
            </Box>
          </Box>
        ))}
      </Stack>
      <Legend>
        {entries(PARTS).map(([status, look]) => (
          <Swatch key={status} look={look}>
            {look.title}
          </Swatch>
        ))}
      </Legend>
      {days.length < 2 && (
        <Text size="xs" c="dimmed" mt="sm">
          Each day on which these counts change adds a bar.
        </Text>
      )}
    </Section>
  );
}

function total(counts: Record<string, number>): number {
  return Object.values(counts).reduce((a, b) => a + b, 0);
}

/** The first, the last, and evenly chosen ones between. */
function spreadOut<T>(items: T[]): T[] {
  const step = Math.max(1, (items.length - 1) / (DAYS_SHOWN - 1));
  const chosen = new Set(Array.from({ length: DAYS_SHOWN }, (_, at) => Math.round(at * step)));
  return items.filter((_, index) => chosen.has(index));
}
