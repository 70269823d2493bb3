import { Grid, List, SimpleGrid, Text } from "@mantine/core";

import { Headline } from "@/shared/components/headline";
import { Card } from "@/shared/components/section";
import { exact } from "@/shared/lib/format";

import { Swatch } from "../components/marks";
import classes from "../readiness.module.css";
import type { Portfolio } from "../types";
import { paint, STATES, SYSTEM_STATES } from "../wording";

export function Overview({ summary }: { summary: Portfolio["summary"] }) {
  const counts = SYSTEM_STATES.map((state) => [STATES[state], summary.states[state] ?? 0] as const);
  return (
    <Card aria-label="Answer">
      <Headline mb="md">{summary.headline}</Headline>
      <Grid gap="xl">
        <Grid.Col span={{ base: 12, sm: 4 }}>
          <div className={classes.stack} aria-hidden>
            {counts.map(
              ([look, count]) =>
                count > 0 && (
                  <div key={look.title} style={{ flex: count, background: paint(look) }} />
                ),
            )}
          </div>
          <SimpleGrid cols={2} mt="md" verticalSpacing="sm">
            {counts.map(([look, count]) => (
              <div key={look.title}>
                <Text fz={26} fw={650} lh={1.1} c={count ? "bright" : "dimmed"}>
                  {exact(count)}
                </Text>
                <Text size="sm">
                  <Swatch look={look}>
                    {look.title}
                    {look === STATES.non_compliant && " only"}
                  </Swatch>
                </Text>
              </div>
            ))}
          </SimpleGrid>
        </Grid.Col>
        <Grid.Col span={{ base: 12, sm: 8 }}>
          <List size="sm" spacing={5} style={{ overflowWrap: "anywhere" }}>
            {summary.points.map((point) => (
              <List.Item key={point}>{point}</List.Item>
            ))}
          </List>
        </Grid.Col>
      </Grid>
    </Card>
  );
}
