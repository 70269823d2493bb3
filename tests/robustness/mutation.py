"""Changes a valid file a little: by its values, its words, its lines or its bytes."""

import json
import re

from tests.robustness.awkward import spoilt

_TOKEN = re.compile(rb'"[^"\n]*"|\d+(?:\.\d+)?|[A-Za-z][\w-]*|[^\w\s]')
_NUMBERS = [
    *(b"0", b"-1", b"0.0", b"0.000", b"nan", b"inf", b"-inf", b"1e308", b"1e-320", b"1e99", b"1,5"),
    *(b"1e-99", b"9" * 17, b"9" * 400, b"9" * 5000, b"0." + b"0" * 30 + b"1", b"9999", b"0001"),
    *("²".encode(), "٣".encode()),
]
_WORDS = [
    *(
        b"",
        b'""',
        b"[]",
        b"{}",
        b"true",
        b"\x00",
        b"\xff",
        b"\n",
        b",",
        b"|",
        b":",
        b'"',
        b"[" * 99,
    ),
    *(b'"\\u0000"', b'"\\ud800"', b'"\\n"', b'"{x}"', b"x" * 300, "İ".encode(), b" " * 3000),
]


def mutated(data, random):
    if data[:1] in (b"{", b"[") and random.random() < 0.8:
        try:
            return json.dumps(spoilt(json.loads(data), random)).encode()
        except (ValueError, RecursionError):
            pass
    changes = [_token, _token, _token, _line, _byte] if data.isascii() else [_token, _byte, _byte]
    for _ in range(random.randint(1, 3)):
        data = random.choice(changes)(data, random)
    return data


def _token(data, random):
    if not (tokens := list(_TOKEN.finditer(data))):
        return random.choice(_WORDS)
    numbers = [each for each in tokens if each[0][:1].isdigit()]
    if numbers and random.random() < 0.5:
        old, new = random.choice(numbers), random.choice(_NUMBERS)
    else:
        old = random.choice(tokens)
        new = random.choice([random.choice(_WORDS + _NUMBERS), random.choice(tokens)[0]])
    return data[: old.start()] + new + data[old.end() :]


def _line(data, random):
    lines = data.split(b"\n")
    line = lines.pop(random.randrange(len(lines)))
    for _ in range(random.randint(0, 2)):
        lines.insert(random.randint(0, len(lines)), line)
    return b"\n".join(lines)


def _byte(data, random):
    at = random.randint(0, len(data))
    if random.random() < 0.1:
        return data[:at]
    return data[:at] + random.randbytes(1) + data[at + 1 :]
