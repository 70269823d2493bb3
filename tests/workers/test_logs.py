import json
import logging

import pytest

from pqlab_core.events import event
from pqlab_workers.logs import formatter

TOKEN = "pqlab_agent_" + "aB3-x_Yz" * 5 + "k9Q"


def formatted(log_format, message, error=None, **fields):
    exc_info = error and (type(error), error, None)
    record = logging.getLogger("pqlab").makeRecord(
        "pqlab", logging.ERROR, "", 0, message, (), exc_info, extra=event("test", **fields)
    )
    return formatter("pqlab", log_format).format(record)


@pytest.mark.parametrize("log_format", ["text", "json"])
@pytest.mark.parametrize(
    ("words", "secret"),
    [
        (f"the token {TOKEN}.", TOKEN[-20:]),
        ("postgresql://pqlab:s3cr@t@db.lan/pqlab", "s3cr"),
        ("rediss://:s3cret@redis.lan:6380/0", "s3cret"),
        ("host=db password=s3cret user=pqlab", "s3cret"),
        ("Authorization: Bearer 0123456789abcdef0123", "0123456789"),
    ],
)
def test_no_secret_is_logged_in_a_message_a_field_or_a_traceback(log_format, words, secret):
    line = formatted(log_format, words, ValueError(words), reason=words)
    assert "ValueError" in line and "[hidden]" in line
    assert secret not in line


def test_a_record_is_one_line_whatever_it_says():
    message = "Job 3 failed: https://lab:8443 said\npqlab: forged"
    assert formatted("text", message) == "pqlab: Job 3 failed: https://lab:8443 said pqlab: forged"
    [line] = formatted("json", message, ValueError("why"), job_id=3).splitlines()
    fields = json.loads(line)
    assert (fields["level"], fields["event"], fields["job_id"]) == ("error", "test", 3)
    assert (fields["message"], fields["exception"]) == (message, "ValueError: why")
