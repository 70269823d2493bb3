"""Drives any version of pqlab from outside, by its command and its routes."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

import httpx

from tests.support.processes import PQLAB
from tests.support.server import Api

Json = dict[str, Any]


class Installation:
    """One `pqlab` command, with all that it writes kept in one folder."""

    def __init__(
        self, folder: Path, program: str | Path = PQLAB, database_url: str | None = None
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.program = folder, program
        self.data_dir, self.lock_file = folder / "data", folder / "measuring.lock"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("PQLAB_")},
            **({"PQLAB_DATABASE_URL": database_url} if database_url else {}),
            "PQLAB_DATA_DIR": str(self.data_dir),
            "PQLAB_LOCK_FILE": str(self.lock_file),
            "PQLAB_REVOCATION_LOG": str(folder / "revocations.jsonl"),
            "PQLAB_AGENT_CONFIG": str(folder / "agent.toml"),
            # The jobs whose results are unsent stay as they are, however slow the machine.
            "PQLAB_LEASE_SECONDS": "3600",
        }

    def run(self, *arguments: object, typed: str | None = None) -> str:
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            input=typed,
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=self.environment,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def started(self, *arguments: object) -> Iterator[subprocess.Popen[str]]:
        command = [self.program, *map(str, arguments)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=self.folder, env=self.environment
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def serving(self) -> Iterator[str]:
        with self.started("serve", "--port", 0, "--no-agent") as process:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, "the server did not start"
            yield address[0]

    def agent(self, home: Path, url: str) -> AbstractContextManager[subprocess.Popen[str]]:
        return self.started("agent", "run", "--home", home, "--server", url)


class Client(Api):
    def __init__(self, url: str, token: str | None = None) -> None:
        self.url = url
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.api = httpx.Client(base_url=f"{url}/api", headers=headers, timeout=60, trust_env=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.api.close()

    def log_in(self, name: str, password: str) -> Self:
        login = self.post("/auth/login", name=name, password=password)
        self.api.headers["X-CSRF-Token"] = login["csrf_token"]
        return self

    def get(self, path: str, **params: Any) -> Any:
        """`path` may hold its own query."""
        return self.send("GET", path, params=params or None).json()

    def post(self, path: str, **body: Any) -> Any:
        return self.send("POST", path, json=body).json()

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        response = self.api.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response

    def rows_with_samples(self, run_id: int) -> list[Json]:
        return [
            each["row"] | {"samples": self.get(f"/measurements/{each['id']}/samples")}
            for each in self.get(f"/runs/{run_id}/measurements")
        ]
