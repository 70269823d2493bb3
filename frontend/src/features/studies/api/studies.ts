import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "react-router";

import { api, rawRequest, request } from "@/api/client";
import { useChange } from "@/api/use-change";
import { isActive } from "@/shared/lib/runs";

import type {
  CheckedStudy,
  Report,
  Study,
  StudyRequest,
  StudyRun,
  StudyRunSummary,
} from "../types";

const path = (id: number) => ({ study_run_id: id });

export function useStudies() {
  return useQuery({
    queryKey: ["studies"],
    queryFn: () => request<Study[]>(api.GET("/api/studies")),
    staleTime: Infinity,
  });
}

export function useStudyRuns() {
  return useQuery({
    queryKey: ["study-runs"],
    queryFn: () => request<StudyRunSummary[]>(api.GET("/api/study-runs")),
    refetchInterval: ({ state }) =>
      state.data?.some(({ status }) => status === "queued" || status === "running") ? 3000 : false,
  });
}

export function useStudyRun(id: number) {
  return useQuery({
    queryKey: ["study-run", id],
    queryFn: () =>
      request<StudyRun>(api.GET("/api/study-runs/{study_run_id}", { params: { path: path(id) } })),
    refetchInterval: ({ state }) => (state.data?.runs.some(isActive) ? 1500 : false),
  });
}

/** Fetched again only when a job ends, since the server may be the machine being measured. */
export function useReport({ id, runs }: StudyRun, agent: string) {
  const ended = runs.flatMap(({ jobs }) => jobs.map((job) => job.finished_at));
  return useQuery({
    queryKey: ["study-report", id, agent, ended],
    queryFn: () =>
      request<Report>(
        api.GET("/api/study-runs/{study_run_id}/report", {
          params: { path: path(id), query: { agent } },
        }),
      ),
    placeholderData: keepPreviousData,
  });
}

export function useStartStudy() {
  const navigate = useNavigate();
  return useMutation({
    mutationFn: (body: StudyRequest) => request<StudyRun>(api.POST("/api/study-runs", { body })),
    onSuccess: ({ id }) => void navigate(`/studies/runs/${id}`),
  });
}

export function useCancelStudy(id: number) {
  return useChange(["study-run"], () =>
    request<StudyRun>(
      api.POST("/api/study-runs/{study_run_id}/cancel", { params: { path: path(id) } }),
    ),
  );
}

export function useCheckFile() {
  return useMutation({
    mutationFn: (file: File) =>
      rawRequest<CheckedStudy>("/api/studies/check", {
        method: "POST",
        headers: { "Content-Type": "application/octet-stream" },
        body: file,
      }),
  });
}
