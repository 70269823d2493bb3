"""Keeps a released name importable from the module that it has left."""

from collections.abc import Callable
from importlib import import_module


def moved(to: str, *names: str) -> Callable[[str], object]:
    """The old module's `__getattr__`. It is lazy, since the new module may import the old."""

    def find(name: str) -> object:
        if name not in names:
            raise AttributeError(name)
        return getattr(import_module(to), name)

    return find
