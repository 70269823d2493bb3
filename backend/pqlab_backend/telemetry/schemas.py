from pqlab_core.telemetry.timeline import Timeline


class JobTimeline(Timeline):
    job_id: int
    machine: str
    role: str
