from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, String
from sqlalchemy.orm import Mapped, mapped_column, relationship

from pqlab_backend.agents.models import Agent, Machine
from pqlab_backend.kit.db import Base

JobStatus = Literal["queued", "running", "finished", "failed", "cancelled"]


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "status", "agent_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    agent_id: Mapped[int] = mapped_column(ForeignKey("agents.id"))
    role: Mapped[str] = mapped_column(default="solo")
    status: Mapped[JobStatus] = mapped_column(String, default="queued")
    # Counts claims. Only the rows of the latest attempt are shown or accepted.
    attempt: Mapped[int] = mapped_column(default=0)
    cancel_requested: Mapped[bool] = mapped_column(default=False)
    progress: Mapped[float] = mapped_column(default=0)
    message: Mapped[str | None]
    error: Mapped[str | None]
    finished_at: Mapped[datetime | None]

    # Set by each claim, so null until the first.
    machine_id: Mapped[int | None] = mapped_column(ForeignKey("machines.id"))
    host: Mapped[dict[str, Any] | None]
    woken_by: Mapped[str | None]
    started_at: Mapped[datetime | None]
    lease_expires_at: Mapped[datetime | None]

    agent: Mapped[Agent] = relationship()
    machine: Mapped[Machine | None] = relationship()
