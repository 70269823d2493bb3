"""Which software's figures price a system: its own, or else a stand-in, OpenSSL first."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from pqlab_core.readiness.pricing.evidence import Archive
from pqlab_core.readiness.sanitising import label
from pqlab_core.readiness.software import OPENSSL, Release, read_software
from pqlab_core.tls.cell import RUSTLS

BUNDLED = "openssl-bundled"


@dataclass(frozen=True)
class OwnStack:
    """By the inventory's Software column."""

    text: str | None

    @property
    def release(self) -> Release | None:
        return read_software(self.text).stack

    def is_(self, used: Release) -> bool:
        if (own := self.release) is None or own.name != used.name:
            return False
        # The engine has one rustls, and a row does not record its version.
        return own.name == RUSTLS or (len(own.series) == 2 and own.series == used.series)

    def merit(self, used: Release) -> tuple[bool, bool]:
        return self.is_(used), used.name == OPENSSL

    def stand_in(self, used: Iterable[Release]) -> str | None:
        if not (others := [*dict.fromkeys(str(each) for each in used if not self.is_(each))]):
            return None
        stands_in = f"{' and '.join(others)} stand{'s' * (len(others) == 1)} in"
        if self.text is None:
            return f"No software is named: {stands_in}, so these figures cannot pass a budget."
        return f"{stands_in} for {label(self.text, 60)}, so these figures cannot pass a budget."

    def to_measure(
        self, archive: Archive, machines: Collection[str], algorithms: Collection[str]
    ) -> tuple[str, Release] | None:
        """The best OpenSSL that all those machines have, under the name that a run asks for."""
        if not (
            known := [archive.installed[each] for each in machines if each in archive.installed]
        ):
            return BUNDLED, Release(OPENSSL)
        able = [
            (name, library.release)
            for name, library in known[0].items()
            if library.release.name == OPENSSL
            and all(name in each and each[name].algorithms >= {*algorithms} for each in known)
        ]
        return max(able, key=lambda each: (self.is_(each[1]), each[0] == BUNDLED), default=None)
