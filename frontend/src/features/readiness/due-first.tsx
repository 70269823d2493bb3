import { Anchor, Button, List, Stack, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { Link } from "react-router";

import { Caution } from "@/shared/components/notes";
import { QueryView } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";

import { usePortfolio } from "./api/queries";
import { useTerms } from "./terms";
import type { Portfolio } from "./types";

/** For its summary, under the policy and the year that the readiness page would use. */
export function useWholePortfolio() {
  return usePortfolio({ ...useTerms().terms, limit: 1 });
}

export function DueFirst({ query }: { query: UseQueryResult<Portfolio> }) {
  const { reset, withTerms } = useTerms();
  const recovery = (
    <Button variant="default" size="xs" onClick={reset}>
      Use the default policy and year
    </Button>
  );
  return (
    <Section title="What is due first">
      <QueryView query={query} what="the migration plan" recovery={recovery}>
        {({ summary, has_example }) => {
          if (summary.systems === 0)
            return (
              <Text size="sm" c="dimmed">
                No system is listed under{" "}
                <Anchor component={Link} to="/readiness" inherit>
                  Readiness
                </Anchor>{" "}
                yet, so there are no dates to show.
              </Text>
            );
          const [first, ...later] = summary.due;
          return (
            <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
              <Text fw={600} lh={1.4} c={summary.overdue > 0 ? "var(--bad)" : "bright"}>
                {first ?? summary.headline}
              </Text>
              {later.length > 0 && (
                <List size="sm" spacing={4}>
                  {later.map((point) => (
                    <List.Item key={point}>{point}</List.Item>
                  ))}
                </List>
              )}
              {has_example && <Caution>This includes the fictional ExampleTel systems.</Caution>}
              <Anchor component={Link} to={withTerms("/readiness")} size="sm" w="fit-content">
                Open the migration plan
              </Anchor>
            </Stack>
          );
        }}
      </QueryView>
    </Section>
  );
}
