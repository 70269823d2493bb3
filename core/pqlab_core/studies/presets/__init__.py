"""The studies that come with pqlab. Each is a file like any user's."""

from importlib.resources import files

from pqlab_core.errors import unknown_name

PRESETS = ("kyber-dilithium", "shor-ml-kem", "toom-cook", "web-response", "tls-energy")


def preset_text(name: str) -> str:
    if name not in PRESETS:
        raise unknown_name("study", name, PRESETS, "study")
    return files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8")
