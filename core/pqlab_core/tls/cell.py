"""One combination of a run's choices. Each cell becomes one row."""

from dataclasses import dataclass
from typing import Literal

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.tls import codepoints
from pqlab_core.tls.links import Link

Network = Literal["local", "agents", "target"]

# From here a download outweighs its handshake, and meets many losses on a lossy link.
LONG_DOWNLOAD_BYTES = 100_000


@dataclass(frozen=True)
class Cell:
    kex: str
    # Null for a site, which signs with whatever it has.
    sig: str | None
    # Each level's algorithm, root first. Empty for a site.
    chain: tuple[str, ...]
    network: Network
    link: Link
    payload_bytes: int
    concurrency: int
    handshakes: int
    mutual: bool
    resumption: bool
    hello_retry: bool

    @property
    def label(self) -> str:
        return f"{self.kex} + {self.sig}" if self.sig else self.kex

    @property
    def downloads(self) -> bool:
        """Only a reply brings a ticket, or shows that the server took the client's certificate."""
        return self.payload_bytes > 0 or self.mutual or self.resumption

    @property
    def takes_turns(self) -> bool:
        """Whether only one side at a time has work, and both are on this machine."""
        bare = self.network == "local" and not self.link.is_emulated
        return bare and self.concurrency == 1 and self.payload_bytes < LONG_DOWNLOAD_BYTES

    @property
    def why_impossible(self) -> str | None:
        reason = codepoints.why_no_group(ALGORITHMS[self.kex])
        return reason or (codepoints.why_no_chain(self.chain) if self.chain else None)
