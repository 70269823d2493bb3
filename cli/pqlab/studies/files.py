"""Finds a study by its name or its path."""

from pathlib import Path

from pqlab_core.errors import InputError, quoted
from pqlab_core.studies.definition import Study
from pqlab_core.studies.presets import PRESETS, preset_text
from pqlab_core.studies.reader import MOST_BYTES, decoded, read_study


def load(name: str) -> tuple[str, Study]:
    """Its text, and what the text says."""
    path = Path(name)
    if name in PRESETS or not (path.suffix or len(path.parts) > 1 or path.is_file()):
        text = preset_text(name)
        return text, read_study(text)
    try:
        with path.open("rb") as file:
            text = decoded(file.read(MOST_BYTES + 1))
        return text, read_study(text)
    except OSError as error:
        raise InputError(f"cannot read {quoted(name)}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
