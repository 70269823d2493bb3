"""Hands a finished job's memory back to the system."""

import ctypes
import gc


def release_memory() -> None:
    gc.collect()
    # Glibc keeps what is freed, for the process's next use. Other C libraries lack the call.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
