import re
import signal
import subprocess

import httpx

from tests.support.processes import PQLAB, wait_for

ENDED = ("finished", "failed", "cancelled")


class Server:
    """A real `pqlab serve` on a free loopback port, with its agent online."""

    def __init__(self, data_dir, program=PQLAB):
        self.data_dir, self.program = data_dir, program

    def __enter__(self):
        self.process = subprocess.Popen(
            [self.program, "serve", "--port", "0", "--data-dir", self.data_dir],
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.data_dir.parent,
            start_new_session=True,
            # A test run in the background would hand down an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        try:
            self.url = re.search(r"http://\S+", self.process.stdout.readline())[0]
            self.api = httpx.Client(base_url=f"{self.url}/api", timeout=30, trust_env=False)
            wait_for(lambda: self.get("/agents")[0]["state"] != "offline")
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_):
        self.api.close()
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def get(self, path, **params):
        return self.api.get(path, params=params).raise_for_status().json()

    def submit(self, **spec):
        return self.api.post("/runs", json={"spec": spec}).raise_for_status().json()["id"]

    def job(self, run_id):
        return self.get(f"/runs/{run_id}")["jobs"][0]

    def ended(self, run_id):
        wait_for(lambda: self.get(f"/runs/{run_id}")["status"] in ENDED)
        return self.get(f"/runs/{run_id}")
