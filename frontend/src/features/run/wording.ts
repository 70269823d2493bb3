import type { Job, Spec } from "@/api/types";
import { elapsed, exact, plural } from "@/shared/lib/format";
import { isActive } from "@/shared/lib/runs";

export function jobMessage(job: Job): string {
  if (isActive(job)) {
    if (!job.agent_online) return `Waiting for ${job.agent}, which is offline.`;
    if (job.cancel_requested) return "Stopping…";
    if (job.status === "queued") return `Waiting for ${job.agent} to take it.`;
    return job.message ?? "Starting…";
  }
  if (!job.started_at || !job.finished_at) return "It never started.";
  const took = elapsed(job.started_at, job.finished_at);
  if (job.status === "finished") return `Took ${took}.`;
  if (job.rows.ok === 0) return `Stopped after ${took}.`;
  const fate =
    job.status === "failed"
      ? "Its rows stay provisional, and count only in this run's own comparison."
      : "The repetitions that it finished are kept.";
  return `Stopped after ${took}. ${fate}`;
}

export function samplingLabel({ iterations, max_seconds }: Spec): string {
  if (iterations) return `${plural(iterations, "iteration")} per row`;
  return max_seconds ? `adaptive sampling, capped at ${exact(max_seconds)} s` : "adaptive sampling";
}
