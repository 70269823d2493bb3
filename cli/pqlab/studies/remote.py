"""A study on a server, sent and followed as a run is."""

import json
import sys
import time
from typing import Any
from urllib.parse import quote

from pqlab.remote_run import TIMED_OUT, RemoteRun, report_endings
from pqlab.studies.printing import print_report
from pqlab_core.studies.report import StudyReport


class RemoteStudy(RemoteRun):
    def _start(self, request: dict[str, Any]) -> None:
        self._study = self._api.request("POST", "/study-runs", json=request)
        self._path = f"/study-runs/{self._study['id']}"
        self._page = f"{self._api.origin}/studies/runs/{self._study['id']}"

    def print_receipt(self, output_format: str) -> None:
        print(json.dumps({"study_run": self._study}) if output_format == "json" else self._page)

    def wait_and_report(self, output_format: str, timeout: float | None) -> int:
        print(f"Submitted {self._page}", file=sys.stderr)
        ended = self._wait_for_all(timeout)
        self._study = self._api.request("GET", self._path)
        if not ended:
            print(f"pqlab: still {self._study['status']} after {timeout:g} s", file=sys.stderr)
            self.print_receipt(output_format)
            return TIMED_OUT
        reports = {
            agent: self._api.request("GET", f"{self._path}/report?agent={quote(agent)}")
            for agent in self._study["agents"]
        }
        if output_format == "json":
            print(json.dumps({"study_run": self._study, "reports": reports}))
        else:
            for agent, report in reports.items():
                print(f"\n== {agent}\n")
                print_report(StudyReport.model_validate(report), output_format)
        return report_endings([job for run in self._study["runs"] for job in run["jobs"]])

    def _wait_for_all(self, timeout: float | None) -> bool:
        started = time.monotonic()
        for run in self._study["runs"]:
            self._run = run
            if not self._wait(None if timeout is None else timeout + started - time.monotonic()):
                return False
        return True
