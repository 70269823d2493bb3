import { Button, SimpleGrid, Stack, Title } from "@mantine/core";
import { Link } from "react-router";

import { useComparison } from "@/api/get-comparison";
import { useContenders } from "@/api/get-contenders";
import type { Contender, Kind, Run } from "@/api/types";
import { Answer } from "@/shared/components/answer";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { KIND_LABELS, KINDS } from "@/shared/lib/labels";

export function Answers({ run }: { run: Run }) {
  return (
    <QueryView query={useContenders(run.id)} what="the answer">
      {(contenders) => {
        const kinds = kindsAmong(contenders);
        return (
          kinds.length > 0 && (
            <SimpleGrid cols={{ base: 1, md: kinds.length }} spacing="lg">
              {kinds.map((kind) => (
                <KindAnswer key={kind} run={run} kind={kind} />
              ))}
            </SimpleGrid>
          )
        );
      }}
    </QueryView>
  );
}

/** RSA is of both kinds, so it adds a kind only to a run that has nothing else. */
function kindsAmong(contenders: Contender[]): Kind[] {
  const single = contenders.filter(({ kinds }) => kinds.length === 1);
  const deciding = single.length > 0 ? single : contenders;
  return KINDS.filter((kind) => deciding.some(({ kinds }) => kinds.includes(kind)));
}

function KindAnswer({ run, kind }: { run: Run; kind: Kind }) {
  const query = useComparison({ run: run.id, kind });
  return (
    <Card aria-label={KIND_LABELS[kind]}>
      <Stack gap="sm" h="100%">
        <Title order={2} fz="sm" c="dimmed">
          {KIND_LABELS[kind]}
        </Title>
        <QueryView query={query} what="the answer">
          {(comparison) =>
            comparison.headline ? (
              <>
                <Answer comparison={comparison} />
                <Button
                  component={Link}
                  to={`/compare?run=${run.id}&kind=${kind}`}
                  mt="auto"
                  style={{ alignSelf: "flex-start" }}
                >
                  Compare {KIND_LABELS[kind].toLowerCase()} in full
                </Button>
              </>
            ) : (
              "No algorithm has a time for all of its operations, so there is nothing to compare."
            )
          }
        </QueryView>
      </Stack>
    </Card>
  );
}
