"""From a study and one agent's rows to its report."""

from collections import Counter
from collections.abc import Mapping

from pqlab_core.measures.measure import DISTURBED, THROTTLED
from pqlab_core.studies.claims import judge, tally
from pqlab_core.studies.definition import Size, Study
from pqlab_core.studies.exhibits import rebuild
from pqlab_core.studies.plan import has_budget, plan, takes_server
from pqlab_core.studies.report import ClaimReport, StudyOutline, StudyReport, StudySize
from pqlab_core.studies.results import JobResult, Results
from pqlab_core.tls.row import HandshakeRow

_TINY = "The tiny size only shows that the study runs. It has too few samples to rely on."


def evaluate(study: Study, size: Size, jobs: Mapping[int, JobResult]) -> StudyReport:
    """`jobs` are by their position in the plan."""
    results = Results(study, size, jobs)
    claims = [judge(claim, results) for claim in study.claims]
    rows = [row for job in jobs.values() for row in job.rows if row.status == "ok"]
    servers = [row.server_host for row in rows if isinstance(row, HandshakeRow) and row.server_host]
    headline = "This study makes no claims."
    if claims:
        counts = Counter(claim.verdict for claim in claims)
        headline = f"Of {len(claims)} claim{'s' * (len(claims) > 1)}, {tally(counts)}."
    return StudyReport(
        study=outline(study),
        size=size,
        host=next((job.host for job in jobs.values() if job.host), None),
        server_host=servers[0] if servers else None,
        libraries=sorted({name for row in rows for name in row.software}),
        headline=headline,
        cautions=_cautions(size, claims),
        claims=claims,
        exhibits=[rebuild(exhibit, results) for exhibit in study.exhibits],
    )


def outline(study: Study) -> StudyOutline:
    plans = {size: plan(study, size) for size in study.sizes}
    described = {"name", "title", "summary", "credit", "source", "published_on", "differences"}
    return StudyOutline(
        **study.model_dump(include=described),
        claims=[claim.statement for claim in study.claims],
        sizes=[
            StudySize(
                name=size,
                minutes=study.minutes[size],
                has_budget=has_budget(study, size),
                runs=len(runs),
                rows=sum(run.spec.row_count for run in runs),
            )
            for size, runs in plans.items()
        ],
        takes_server=any(map(takes_server, study.runs.values())),
    )


def _cautions(size: Size, claims: list[ClaimReport]) -> list[str]:
    decided = [each for each in claims if each.verdict in ("holds", "does_not_hold")]
    notes = {note for claim in decided for note in claim.notes}
    cautions = [
        f"{warning} Verdicts rest on those rows, so run it again before you rely on them."
        for warning in (DISTURBED, THROTTLED)
        if warning in notes
    ]
    return [_TINY, *cautions] if size == "tiny" and claims else cautions
