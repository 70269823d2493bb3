"""Builds the members of an algorithm family from a table of sizes."""

from dataclasses import asdict, dataclass

from pqlab_core.catalog.algorithm import Algorithm, StandardStatus


@dataclass(frozen=True)
class Family:
    family: str
    revision: str
    standard_status: StandardStatus
    standard: str
    caveat: str | None = None

    def kems(self, *members: tuple[str, int, int, int, int, int]) -> list[Algorithm]:
        """Each member: name, category, then public key, secret key, ciphertext and secret bytes."""
        return [
            self._member(*member[:4], ciphertext_bytes=member[4], shared_secret_bytes=member[5])
            for member in members
        ]

    def signatures(
        self, *members: tuple[str, int, int, int, int], varies: bool = False
    ) -> list[Algorithm]:
        """Each member: name, category, then public key, secret key and signature bytes."""
        return [
            self._member(*member[:4], signature_bytes=member[4], signature_varies=varies)
            for member in members
        ]

    def _member(self, name: str, category: int, public: int, secret: int, **size: int) -> Algorithm:
        return Algorithm.model_validate(
            {
                **asdict(self),
                **size,
                "name": name,
                "generation": "post-quantum",
                "security_category": category,
                "public_key_bytes": public,
                "secret_key_bytes": secret,
            }
        )
