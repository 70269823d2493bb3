"""The study that the manual shows."""

import re
from pathlib import Path

_MANUAL = Path(__file__).parents[2] / "docs/studies.md"
EXAMPLE = re.search(r"```toml\n(.*?)```", _MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
