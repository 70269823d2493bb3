import json

from pqlab_core.protocol import Attempt, Finish, RowUpdate
from pqlab_workers.agent.client import RefusedError, UnreachableError
from pqlab_workers.agent.outbox import Outbox
from tests.support.rows import timed_row

ATTEMPT = Attempt(job_id=7, attempt=1)


class ScriptedClient:
    def __init__(self, *errors):
        self.errors, self.taken = list(errors), []

    def post(self, path, body):
        if self.errors:
            raise self.errors.pop(0)
        self.taken.append((path, json.loads(body)))


def fill(outbox):
    for sequence in range(1, 12):
        row = timed_row("X25519", "keygen", "aws-lc", [1] * sequence)
        outbox.add_rows(ATTEMPT, [RowUpdate(sequence=sequence, row=row)])
    outbox.add_finish(ATTEMPT, Finish(attempt=1, outcome="finished"))


def test_results_outlive_an_outage_and_a_restart_and_arrive_in_order(tmp_path):
    before = Outbox(tmp_path, ScriptedClient(UnreachableError()))
    fill(before)
    assert not before.flush()

    client = ScriptedClient()
    after = Outbox(tmp_path, client)
    assert after.flush()
    assert after.flush()
    assert [body["updates"][0]["sequence"] for _, body in client.taken[:-1]] == list(range(1, 12))
    assert client.taken[-1][0] == "/jobs/7/finish"


def test_refused_rows_stay_on_disk_and_fail_their_job(tmp_path):
    client = ScriptedClient(RefusedError("too large"))
    outbox = Outbox(tmp_path, client)
    fill(outbox)
    assert outbox.flush()
    assert len(list((tmp_path / "refused").iterdir())) == 1
    assert client.taken[-1][1]["outcome"] == "failed"


def test_an_upload_that_cannot_be_sent_is_logged_once(tmp_path, caplog):
    class BehindProxy:
        def post(self, path, body):
            raise UnreachableError("HTTP 413")

    outbox = Outbox(tmp_path, BehindProxy())
    outbox.add_finish(Attempt(job_id=1, attempt=1), Finish(attempt=1, outcome="finished"))
    assert not outbox.flush() and not outbox.flush()
    assert caplog.text.count("HTTP 413") == 1
