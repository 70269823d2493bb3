"""What JSON's grammar allows, and its readers or a database cannot take."""

import re
from itertools import accumulate

from pqlab_core.errors import InputError

MAX_DEPTH = 64

_ALL_BUT_BRACKETS = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++', re.DOTALL)
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1}
# Other escapes and whole pairs are matched too, so that they are stepped over.
_ESCAPE = re.compile(
    r"\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE
)


def check_depth(text: str) -> None:
    steps = map(_STEP.__getitem__, _ALL_BUT_BRACKETS.sub("", text))
    if any(depth > MAX_DEPTH for depth in accumulate(steps)):
        raise InputError(f"the JSON is nested deeper than the limit of {MAX_DEPTH} levels")


def check_characters(text: str) -> None:
    if "\\ud" in text or "\\uD" in text:
        for escape in _ESCAPE.finditer(text):
            if escape[1]:
                raise InputError(f"the JSON holds \\{escape[1]}, which is half of a character")
