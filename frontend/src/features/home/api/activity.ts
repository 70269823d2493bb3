import { useThrottledCallback } from "@mantine/hooks";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

import { api, request } from "@/api/client";
import type { Agent, RunPage } from "@/api/types";
import { distinct } from "@/shared/lib/lists";
import { isActive } from "@/shared/lib/runs";

const LATEST = 10;
const WAIT_MS_PER_RUN = 1000;
const LONGEST_WAIT_MS = 30_000;
const STALE_ONCE_A_RUN_ENDS = ["runs", "agents", "contenders", "scenarios", "comparison"];

export function useLatestRuns() {
  return useQuery({
    queryKey: ["runs", "latest"],
    queryFn: () => request<RunPage>(api.GET("/api/runs", { params: { query: { limit: LATEST } } })),
    refetchInterval: 3000,
  });
}

/** Reads the figures again when a run starts or ends. Polling them would load the measured cores. */
export function useFollowRuns(latest: RunPage | undefined, agents: Agent[] | undefined) {
  const queryClient = useQueryClient();
  const ended = latest?.runs.filter((run) => !isActive(run)).map(({ id }) => id);
  const going = agents?.flatMap(({ queue }) => queue.map(({ run_id }) => run_id));
  const stage = ended && going && `${ended} ${distinct(going).toSorted((a, b) => a - b)}`;
  // In a busy fleet some run has ended at every poll, so the more runs there are, the longer the wait.
  const refresh = useThrottledCallback(
    () => {
      for (const name of STALE_ONCE_A_RUN_ENDS)
        void queryClient.invalidateQueries({ queryKey: [name] });
    },
    Math.min(LONGEST_WAIT_MS, WAIT_MS_PER_RUN * distinct(going ?? []).length),
  );
  const seen = useRef(stage);
  useEffect(() => {
    if (seen.current && seen.current !== stage) refresh();
    seen.current = stage;
  }, [stage, refresh]);
}
