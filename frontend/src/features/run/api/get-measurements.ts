import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { api, request } from "@/api/client";
import type { Measurement, Run } from "@/api/types";
import { isActive } from "@/shared/lib/runs";

export function useMeasurements(run: Run) {
  return useQuery({
    // With the status in the key, the rows are read once more after the run ends.
    queryKey: ["measurements", run.id, run.status],
    queryFn: () =>
      request<Measurement[]>(
        api.GET("/api/runs/{run_id}/measurements", { params: { path: { run_id: run.id } } }),
      ),
    placeholderData: keepPreviousData,
    // Slower than the progress bar: the server and this page may share the measuring machine.
    refetchInterval: isActive(run) ? 1000 : false,
  });
}
