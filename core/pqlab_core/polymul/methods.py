"""The multiplication methods and the rings that they work in."""

import re
from typing import Literal, get_args

from pqlab_core.errors import unknown_name

FixedMethod = Literal[
    "schoolbook",
    "karatsuba",
    "toom3",
    "toom4",
    "ntt",
    "schoolbook-parallel",
    "karatsuba-parallel",
    "toom3-parallel",
    "toom4-parallel",
]
Method = Literal[FixedMethod, "auto"]

FIXED_METHODS: tuple[FixedMethod, ...] = get_args(FixedMethod)
METHODS: tuple[Method, ...] = get_args(Method)
PARALLEL_TOOM_COOK: tuple[FixedMethod, ...] = ("toom3-parallel", "toom4-parallel")

MIN_DEGREE = 2
MAX_DEGREE = 65_536
# Toom-4 makes seven products, so an eighth thread would have none.
MAX_THREADS = 7
MIN_THREADS = 2
MAX_LOAD_PERCENT = 100
MAX_CORE = 1023
DEFAULT_DEGREES = (256, 512, 821, 2048, 4096, 16384)
DEFAULT_REPETITIONS = 10

_TITLES = {
    "schoolbook": "schoolbook",
    "karatsuba": "Karatsuba",
    "toom3": "Toom-3",
    "toom4": "Toom-4",
    "ntt": "NTT",
    "auto": "auto",
}


def find_method(name: str) -> Method:
    """Also by its usual other spellings, such as `Toom-Cook-4` and `parallel_toom4`."""
    letters = re.sub(r"[^a-z0-9]|cook|way", "", name.lower())
    spelling = letters.replace("parallel", "") + ("-parallel" if "parallel" in letters else "")
    for method in METHODS:
        if method == spelling:
            return method
    raise unknown_name("method", name, METHODS)


def is_parallel(method: Method) -> bool:
    return method.endswith("-parallel")


def title_of(method: Method) -> str:
    title = _TITLES[method.removesuffix("-parallel")]
    return f"parallel {title}" if is_parallel(method) else title


def modulus_for(degree: int) -> int:
    """NTRU's q: that of hps2048509 and hps2048677, of hrss701, and of hps4096821 from there up."""
    if degree == 701:
        return 8192
    return 2048 if degree <= 677 else 4096


def working_size(method: Method, degree: int) -> int:
    """What a method's cost grows with. The NTT pads to a power of two, so its cost is a stair."""
    return 1 << (degree - 1).bit_length() if method == "ntt" else degree
