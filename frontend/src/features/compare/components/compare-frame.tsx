import { Button, Group, Pill, Stack } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { useRun } from "@/api/get-run";
import { CompareTabs } from "@/shared/components/compare-tabs";
import { KindSwitch } from "@/shared/components/kind-switch";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { PrintedFigures } from "@/shared/export/printed-figures";
import { KIND_LABELS } from "@/shared/lib/labels";
import { parseId, useUrlState } from "@/shared/lib/url-state";

export const KINDS = { ...KIND_LABELS, handshake: "Handshakes" };
const OF_A_KIND = { algorithm: null, baseline: null, measure: null };
// A run, a library and a statistic mean something else on the other side of this divide.
const OF_A_WORKLOAD = Object.fromEntries(
  ["run", "implementation", "statistic", "scenario", "kex", "sig", "method"].map((name) => [
    name,
    null,
  ]),
);

export function changeOfKind(kind: string, next: string) {
  return { ...OF_A_KIND, ...([kind, next].includes("handshake") && OF_A_WORKLOAD), kind: next };
}

interface Props<T> {
  kind: keyof typeof KINDS;
  comparison: UseQueryResult<T>;
  save: ReactNode;
  drawer: ReactNode;
  children: (shown: T) => ReactNode;
}

/** What surrounds a comparison of either primitives or handshakes. */
export function CompareFrame<T>({ kind, comparison, save, drawer, children }: Props<T>) {
  const [params, update] = useUrlState();
  const runId = parseId(params.get("run"));
  const run = useRun(runId).data;
  const choose = (next: string) => update(changeOfKind(kind, next));
  const scope =
    runId === undefined ? (
      "This covers all runs. Each contender's figures come from one of its recent runs."
    ) : (
      <Group gap={6}>
        Only the results of
        <Pill
          withRemoveButton
          onRemove={() => update({ run: null })}
          bg="var(--mantine-primary-color-light)"
          removeButtonProps={{
            "aria-label": "Compare across all runs",
            "aria-hidden": false,
            tabIndex: 0,
          }}
        >
          <Link to={`/runs/${runId}`} style={{ color: "inherit" }}>
            Run {runId}
            {run && `: ${run.title}`}
          </Link>
        </Pill>
      </Group>
    );

  return (
    <Page
      title="Compare"
      subtitle={scope}
      actions={
        <>
          <KindSwitch kinds={KINDS} value={kind} onChange={choose} />
          {save}
        </>
      }
    >
      <CompareTabs current="/compare" />
      <QueryView
        query={comparison}
        what="the comparison"
        recovery={
          <Button
            component={Link}
            to={kind === "handshake" ? "/compare?kind=handshake" : "/compare"}
            variant="default"
            size="xs"
          >
            Reset the view
          </Button>
        }
      >
        {(shown) => (
          <Stack
            gap="lg"
            aria-busy={comparison.isPlaceholderData}
            opacity={comparison.isPlaceholderData ? 0.55 : 1}
          >
            <PrintedFigures
              value={{ sections: ["Time", "Size"], path: `/compare/publish?${params}` }}
            >
              {children(shown)}
            </PrintedFigures>
          </Stack>
        )}
      </QueryView>
      {drawer}
    </Page>
  );
}
