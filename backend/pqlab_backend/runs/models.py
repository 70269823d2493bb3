from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column, relationship

from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import Base, now


class Run(Base):
    __tablename__ = "runs"

    id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    workload: Mapped[str]
    spec: Mapped[dict[str, Any]]
    # A user's name. Null on a server with no accounts.
    created_by: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    jobs: Mapped[list[Job]] = relationship(order_by=Job.id)
