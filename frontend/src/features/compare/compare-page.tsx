import { Button, Group, Pill, SegmentedControl, Stack } from "@mantine/core";
import type { ComponentType, ReactNode } from "react";
import { Link } from "react-router";

import { useComparison } from "@/api/get-comparison";
import { useContenders } from "@/api/get-contenders";
import { useRun } from "@/api/get-run";
import type { CompareQuery } from "@/api/types";
import { Answer } from "@/shared/components/answer";
import { CompareTabs } from "@/shared/components/compare-tabs";
import { Page } from "@/shared/components/page";
import { QueryView } from "@/shared/components/query-view";
import { Card } from "@/shared/components/section";
import { KIND_LABELS, KINDS } from "@/shared/lib/labels";
import { isActive } from "@/shared/lib/runs";
import { useOpenMeasurement, useUrlState } from "@/shared/lib/url-state";

import { Controls } from "./components/controls";
import { NoResults } from "./components/no-results";
import { Results } from "./components/results";
import { FailureNotice, UnmeasuredSection } from "./components/unmeasured-section";
import { operationChoices, type OperationChoice } from "./measures";
import { isFiltered, readQuery } from "./query";

export function ComparePage({
  renderDrawer,
  Save,
}: {
  Save: ComponentType<{ query: CompareQuery }>;
  renderDrawer: (operations?: OperationChoice[]) => ReactNode;
}) {
  const [params, update] = useUrlState();
  const [openId] = useOpenMeasurement();
  const query = readQuery(params);
  const run = useRun(query.run).data;
  const comparison = useComparison(query, run);
  const contenders = useContenders(query.run, run !== undefined && isActive(run));
  const { data } = comparison;

  const kinds = (
    <SegmentedControl
      aria-label="Kind"
      color="indigo"
      bg="var(--mantine-color-body)"
      bd="1px solid var(--line)"
      data={KINDS.map((kind) => ({ value: kind, label: KIND_LABELS[kind] }))}
      value={query.kind ?? data?.kind ?? "kem"}
      onChange={(kind) => update({ kind, algorithm: null, baseline: null, measure: null })}
    />
  );
  const scope =
    query.run === undefined ? (
      "From the whole archive. Each contender's figures come from one of its recent runs."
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
          <Link to={`/runs/${query.run}`} style={{ color: "inherit" }}>
            Run {query.run}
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
          {kinds}
          {Boolean(data?.entries.length) && (
            <Save query={{ ...query, kind: query.kind ?? data?.kind }} />
          )}
        </>
      }
    >
      <CompareTabs current="/compare" />
      <QueryView
        query={comparison}
        what="the comparison"
        recovery={
          <Button component={Link} to="/compare" variant="default" size="xs">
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
            {shown.headline && (
              <Card aria-label="Answer">
                <Answer comparison={shown} large />
                {shown.only_means > 0 && (
                  <Button
                    variant="default"
                    size="xs"
                    mt="xs"
                    onClick={() => update({ statistic: "mean" })}
                  >
                    Compare means, with the imports
                  </Button>
                )}
                <FailureNotice comparison={shown} />
              </Card>
            )}
            {(shown.entries.length > 0 || isFiltered(query)) && (
              <Controls query={query} comparison={shown} contenders={contenders.data ?? []} />
            )}
            {shown.entries.length > 0 ? (
              <Results comparison={shown} narrowed={isFiltered(query) || query.run !== undefined} />
            ) : (
              <QueryView query={contenders} what="what has been measured">
                {(measured) => (
                  <NoResults query={query} kind={shown.kind} contenders={measured} run={run} />
                )}
              </QueryView>
            )}
            <UnmeasuredSection comparison={shown} />
          </Stack>
        )}
      </QueryView>
      {renderDrawer(
        data?.entries
          .map((entry) => operationChoices(entry, data.kind))
          .find((choices) => choices.some(({ id }) => id === openId)),
      )}
    </Page>
  );
}
