"""The stored form of raw samples: little-endian 64-bit integers, byte planes apart, deflated."""

import zlib

import numpy as np

_WIDTH = 8


def pack(values: list[int]) -> bytes:
    # The high bytes of timings hardly vary, so side by side they compress to almost nothing.
    planes = np.array(values, dtype="<u8").view(np.uint8).reshape(-1, _WIDTH).T
    return zlib.compress(planes.tobytes())


def unpack(packed: bytes) -> list[int]:
    planes = np.frombuffer(zlib.decompress(packed), dtype=np.uint8).reshape(_WIDTH, -1)
    values: list[int] = np.ascontiguousarray(planes.T).view("<u8").ravel().tolist()
    return values
