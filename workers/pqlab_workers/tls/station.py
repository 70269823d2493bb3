"""This machine's engine and libraries, as the TLS lab uses them."""

import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_core.tls import codepoints
from pqlab_core.tls.links import Link
from pqlab_core.tls.row import Provider
from pqlab_workers.engine import Engine, EngineDiedError, EngineError, UnsupportedError
from pqlab_workers.libraries.probe import Offer, Prober
from pqlab_workers.primitives.contenders import resolve
from pqlab_workers.settings import OperatorSettings
from pqlab_workers.tls.replies import Finished, Identity, OpenLink

Side = Literal["client", "server"]
Plan = dict[str, Any]


class Station:
    def __init__(self, settings: OperatorSettings, cancel: threading.Event, emulates: bool) -> None:
        self._settings, self._cancel = settings, cancel
        self._arguments = ["--emulate-links"] if emulates else []
        self._engine: Engine | None = None
        self._offers: dict[str, Offer | EngineError] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._engine:
            self._engine.close()

    def ask(
        self,
        step: str,
        seconds: float = 0,
        on_progress: Callable[[int], None] = lambda _: None,
        **fields: Any,
    ) -> Any:
        """`seconds` is how long the step may rightly go without progress."""
        hang = self._settings.hang_seconds
        self._engine = self._engine or Engine("engine", hang, self._cancel, self._arguments)
        self._engine.follow_affinity()
        self._engine.on_block = on_progress
        try:
            return self._engine.request("tls", 1 + seconds / hang, step=step, **fields)
        except EngineDiedError:
            self._engine.close()
            self._engine = None
            raise

    def finish(self) -> Finished:
        """Stops whatever server and link there are."""
        return Finished.model_validate(self.ask("finish"))

    def abandon(self) -> None:
        if self._engine:
            with suppress(EngineError):
                self.finish()

    def load(self, names: Iterable[str]) -> None:
        """Finds the library that a primitives run would use for each algorithm."""
        with Prober(self._settings, self._cancel) as prober:
            for name in dict.fromkeys(names):
                offers, refusals = resolve(PrimitivesSpec(algorithms=[name]), prober)
                if offers:
                    self._offers[name] = offers[0]
                    continue
                kind = UnsupportedError if refusals[0].row.status == "unsupported" else EngineError
                self._offers[name] = kind(refusals[0].row.error or name)

    def has(self, name: str) -> bool:
        return isinstance(self._offers.get(name), Offer)

    def group(self, name: str) -> Plan:
        return {"code": codepoints.group_code(name), "parts": self._offer(name).parts}

    def signature(self, name: str) -> Plan:
        return codepoints.scheme(name)._asdict() | {"part": self._offer(name).parts[0]}

    def trust(self, roots: list[str], algorithms: Sequence[str], offered: Iterable[int]) -> Plan:
        signatures = [self.signature(name) for name in dict.fromkeys(algorithms)]
        return {"roots": roots, "signatures": signatures, "offered": list(dict.fromkeys(offered))}

    def identity(self, side: Side, chain: Sequence[str]) -> Identity:
        """The engine keeps it, since keys and certificates can take seconds to make."""
        name, levels = " ".join([side, *chain]), [self.signature(each) for each in chain]
        made = self.ask("identity", 120, name=name, role=side, chain=levels)
        return Identity(name=name, **made)

    def providers(self, side: Side, names: Iterable[str]) -> list[Provider]:
        return [
            Provider(
                side=side,
                algorithm=offer.algorithm.name,
                implementation=offer.implementation,
                code_path=offer.code_path,
                build=offer.build,
            )
            for offer in map(self._offer, dict.fromkeys(names))
        ]

    def open_link(self, link: Link, lanes: int, seed: int, ends: Plan) -> OpenLink:
        plan: Plan = {"shape": link.settings, "initial_window": link.initial_window, "ends": ends}
        try:
            return OpenLink.model_validate(self.ask("link", lanes=lanes, seed=seed, **plan))
        except EngineDiedError:
            raise
        except EngineError as error:
            raise CannotEmulateError(str(error)) from None

    def _offer(self, name: str) -> Offer:
        if isinstance(found := self._offers[name], EngineError):
            raise found
        return found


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
