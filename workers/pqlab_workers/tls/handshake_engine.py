"""This machine's engine process, as handshakes use it."""

import copy
import sys
import threading
from collections.abc import Callable
from typing import Any, Self

from pqlab_core.tls.links import Link
from pqlab_workers.engine import Engine, EngineDiedError, EngineError, UnsupportedError
from pqlab_workers.settings import OperatorSettings
from pqlab_workers.tls.replies import Finished, OpenLink, Visit

Plan = dict[str, Any]


class HandshakeEngine:
    """The first step after `close` starts a fresh process, on the calling thread's cores."""

    def __init__(
        self,
        settings: OperatorSettings,
        cancel: threading.Event,
        emulates: bool,
        hides_root: bool = False,
    ) -> None:
        self._settings, self._cancel = settings, cancel
        self._arguments = ["--emulate-links"] * emulates + ["--hide-root"] * hides_root
        self._process: Engine | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def detach(self) -> Self:
        """Hands over the running process, so that the next step here starts another beside it."""
        holder, self._process = copy.copy(self), None
        return holder

    def ask(
        self,
        step: str,
        seconds: float = 0,
        on_block: Callable[[int], None] = lambda _: None,
        **fields: Any,
    ) -> Any:
        """`seconds` is how long the step may rightly go without progress."""
        hang = self._settings.hang_seconds
        self._process = self._process or Engine("engine", hang, self._cancel, self._arguments)
        self._process.on_block = on_block
        try:
            return self._process.request("tls", 1 + seconds / hang, step=step, **fields)
        except EngineDiedError:
            self.close()
            raise

    def finish(self) -> Finished:
        """Stops whatever server and link there are, and then the process."""
        with self:
            return Finished.model_validate(self.ask("finish"))

    def visit(self, plan: Plan) -> Visit:
        return Visit.model_validate(self.ask("visit", 3 * plan["timeout_seconds"], **plan))

    def open_link(self, link: Link, lanes: int, seed: int, ends: Plan) -> OpenLink:
        plan: Plan = {"shape": link.settings, "ends": ends}
        plan |= link.model_dump(include={"initial_window", "congestion"})
        try:
            return OpenLink.model_validate(self.ask("link", lanes=lanes, seed=seed, **plan))
        except EngineDiedError:
            raise
        except EngineError as error:
            raise CannotEmulateError(str(error)) from None


class CannotEmulateError(UnsupportedError):
    def __init__(self, cause: str) -> None:
        self.cause, self.remedy = cause, _remedy(cause)
        super().__init__(f"links cannot be emulated here: {cause}. {self.remedy}")


def _remedy(cause: str) -> str:
    if sys.platform != "linux":
        return "Run the agent on Linux, or in a Linux virtual machine."
    docker = "In Docker, run with `--privileged`."
    if "/dev/net/tun" in cause:
        return f"Run `sudo modprobe tun && sudo chmod 666 /dev/net/tun`. {docker}"
    return (
        "Allow user namespaces: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` on "
        f"Ubuntu, or `sudo sysctl user.max_user_namespaces=1000` elsewhere. {docker}"
    )
