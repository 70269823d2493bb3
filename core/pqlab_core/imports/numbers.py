"""Numbers as tools print them and as spreadsheets save them again."""

import re
from typing import Literal

DecimalMark = Literal[".", ","]
_SPACES = " \u00a0\u202f'\u2019"
_PATTERNS = {
    mark: re.compile(
        rf"\+?(?:\d+|[1-9]\d{{0,2}}(?:[{groups}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})?"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d{{1,2}})?",
        re.ASCII,
    )
    for mark, groups in ((".", "," + _SPACES), (",", "." + _SPACES))
}
# Beyond it, a count no longer fits the archive's integers.
_LARGEST = 1e18


def number(text: str, mark: DecimalMark) -> float | None:
    """Null unless the text is a number, zero or more, with that decimal mark."""
    if not _PATTERNS[mark].fullmatch(text):
        return None
    digits = re.sub(f"[{_SPACES}{',' if mark == '.' else '.'}]", "", text).replace(",", ".")
    try:
        value = float(digits)
    except ValueError:
        return None
    return value if value < _LARGEST else None


def is_numeric(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None
