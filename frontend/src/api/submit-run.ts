import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "react-router";

import { api, request } from "./client";
import { runKey } from "./get-run";
import type { Run, RunRequest } from "./types";

/** Submits a run and opens its page. */
export function useSubmitRun() {
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  return useMutation({
    mutationFn: (body: RunRequest) => request<Run>(api.POST("/api/runs", { body })),
    onSuccess: (run) => {
      queryClient.setQueryData(runKey(run.id), run);
      queryClient.removeQueries({ queryKey: ["runs"] });
      void navigate(`/runs/${run.id}`);
    },
  });
}
