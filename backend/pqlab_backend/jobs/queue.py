"""Why a queued job cannot start. Claims, heartbeats and pages all ask here, so they agree."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from pqlab_backend.jobs.models import UNFINISHED, Job


class Queues:
    """The unfinished jobs of some agents, and of the agents that share a group with them."""

    def __init__(self, session: Session, agent_ids: Collection[int]) -> None:
        their_runs = select(Job.run_id).where(
            UNFINISHED, Job.agent_id.in_(agent_ids), Job.group.is_not(None)
        )
        partners = set(session.scalars(select(Job.agent_id).where(Job.run_id.in_(their_runs))))
        query = select(Job).where(UNFINISHED, Job.agent_id.in_({*agent_ids, *partners}))
        self._by_agent: dict[int, list[Job]] = defaultdict(list)
        self._by_group: dict[tuple[int, int], list[Job]] = defaultdict(list)
        for job in session.scalars(
            query.options(joinedload(Job.agent)).order_by(Job.run_id, Job.id)
        ):
            self._by_agent[job.worker.id].append(job)
            if job.group is not None:
                self._by_group[job.run_id, job.group].append(job)

    def waiting_for(self, agent_id: int) -> list[Job]:
        """What this agent should try next, in order."""
        jobs = self._by_agent[agent_id]
        return [job for job in jobs if job.reserved] or [
            job for job in jobs if job.status == "queued" and not self._absence(job)
        ]

    def obstacle(self, job: Job) -> str | None:
        if absence := self._absence(job):
            return absence
        for member in self._group(job):
            for other in self._by_agent[member.worker.id]:
                if other.status == "running":
                    return f"{member.worker.name} is busy with run {other.run_id}"
            # Oldest first, or a group might never find both of its agents idle.
            for other in self._by_agent[member.worker.id]:
                older = (other.run_id, other.id) < (member.run_id, member.id)
                if older and other.group is not None and not self._absence(other):
                    return f"run {other.run_id} is ahead of it on {member.worker.name}"
        return None

    def _absence(self, job: Job) -> str | None:
        for member in self._group(job):
            if member.worker.paused:
                return f"{member.worker.name} is paused"
            if not member.worker.online:
                return f"{member.worker.name} is offline"
        return None

    def _group(self, job: Job) -> list[Job]:
        return [job] if job.group is None else self._by_group[job.run_id, job.group]
