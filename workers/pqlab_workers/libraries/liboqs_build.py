"""Which code a liboqs build runs: what it was compiled with, and what it says it will use."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pqlab_core.catalog import Algorithm

UNREPORTED = "unreported"

# What liboqs's dispatch tests beyond AVX2 itself, by family.
_AVX2_ALSO_NEEDS = {
    "ML-KEM": ("bmi2", "popcnt"),
    "Kyber": ("bmi2", "popcnt"),
    "ML-DSA": ("popcnt",),
    "Dilithium": ("popcnt",),
    "Classic McEliece": ("popcnt", "bmi1"),
}
_OPTION_PREFIXES = {"NTRU Prime": "ntruprime", "UOV": "uov"}


@dataclass(frozen=True)
class LiboqsBuild:
    options: frozenset[str]
    # What a distribution build found at run time. Any other build finds none.
    extensions: frozenset[str]
    compiler: str | None
    flags: str | None

    @classmethod
    def beside(cls, library: Path, version: str, extensions: Collection[str]) -> Self | None:
        """From the install prefix's `oqsconfig.h`, unless that belongs to another build."""
        for prefix in library.parents[1:3]:
            header = prefix / "include/oqs/oqsconfig.h"
            if not header.is_file():
                continue
            defines = dict(re.findall(r"^#define (OQS_\w+) (.+)$", header.read_text(), re.M))
            same_kind = ("OQS_DIST_BUILD" in defines) == bool(extensions)
            if defines.get("OQS_VERSION_TEXT") != f'"{version}"' or not same_kind:
                return None
            manifest = prefix / "build.json"
            facts = json.loads(manifest.read_text()) if manifest.is_file() else {}
            return cls(
                options=frozenset(name for name, value in defines.items() if value == "1"),
                extensions=frozenset(extensions),
                compiler=facts.get("compiler"),
                flags=" ".join(facts.get("flags", [])) or None,
            )
        return None

    def code_path(self, algorithm: Algorithm) -> str:
        # These two choose inside one implementation, so they have no option of their own.
        if algorithm.family == "BIKE" and self._uses("avx512"):
            return "avx512"
        if algorithm.family in ("FrodoKEM", "BIKE"):
            return "avx2" if self._uses("avx2") else "portable"
        variants = self._variants(algorithm)
        if variants is None:
            return UNREPORTED
        needed = ("avx2", *_AVX2_ALSO_NEEDS.get(algorithm.family, ()))
        if variants & {"avx2", "x8664"} and all(self._uses(each) for each in needed):
            return "avx2"
        if variants & {"aarch64", "neon"} and self._uses("arm_neon"):
            return "neon"
        return "portable"

    @property
    def hash_backend(self) -> str:
        sha3 = "XKCP in portable C"
        if "OQS_ENABLE_SHA3_xkcp_low_avx2" in self.options and self._uses("avx2"):
            sha3 = "XKCP with AVX2"
        if "OQS_USE_SHA3_AVX512VL" in self.options and self._uses("avx512"):
            sha3 = "AVX-512VL"
        sha2 = "Armv8 instructions" if self._uses("arm_sha2") else "portable C"
        return f"SHA-3: {self._or_openssl('SHA3', sha3)}; SHA-2: {self._or_openssl('SHA2', sha2)}"

    @property
    def aes_backend(self) -> str:
        own = "Armv8 instructions" if self._uses("arm_aes") else "portable C"
        return self._or_openssl("AES", "AES-NI" if self._uses("aes") else own)

    @property
    def random_backend(self) -> str:
        if "OQS_USE_OPENSSL" in self.options:
            return "OpenSSL's RAND_bytes"
        return "The operating system, asked on every draw"

    def _or_openssl(self, primitive: str, own: str) -> str:
        return "OpenSSL" if f"OQS_USE_{primitive}_OPENSSL" in self.options else own

    def _uses(self, extension: str) -> bool:
        if "OQS_DIST_BUILD" in self.options:
            return extension in self.extensions
        return f"OQS_USE_{extension.upper()}_INSTRUCTIONS" in self.options

    def _variants(self, algorithm: Algorithm) -> set[str] | None:
        """The suffixes of the algorithm's options: `avx2` of OQS_ENABLE_KEM_kyber_768_avx2."""
        name = algorithm.name.replace("SLH-DSA", "SLH-DSA-pure")
        stem = _squeezed(_OPTION_PREFIXES.get(algorithm.family, "") + name)
        enabled = (re.match(r"OQS_ENABLE_(?:KEM|SIG)_(\w+)", each) for each in self.options)
        names = {_squeezed(match[1]) for match in enabled if match}
        if stem not in names:
            return None
        return {each.removeprefix(stem) for each in names if each.startswith(stem)}


def _squeezed(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
