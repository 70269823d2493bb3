"""Puts values that databases, parsers and arithmetic dislike into data that was valid."""

import copy

_TEXTS = [
    *(
        "",
        " ",
        "\x00",
        "a\x00b",
        "\ud800",
        "a\udfffb",
        "\U0001f600",
        "\u202e",
        "İß",
        "a\nb",
        "\x1b",
    ),
    *("%", "_\\", "'\"", "../..", "{0}%s", "=1+1", "²", "٣", "x" * 101, "x" * 3900, "x" * 5000),
]
_WHOLE = [0, -1, 1, 2, 2**31 - 1, 2**31, 2**53, 2**63 - 1, 2**63, -(2**63) - 1, 10**30, 10**400]
_REAL = [0.0, -0.0, -1.5, 0.5, 5e-324, 1e-300, 1e-9, 1e15, 9e17, 1e200, 1.7e308]
_NOT_FINITE = [float("nan"), float("inf"), float("-inf"), "NaN", "inf"]
_DATES = [
    *("0001-01-01", "9999-12-31", "1969-12-31T23:59:59Z", "2026-02-30", "2026-01-01T00:00:00"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00Z"),
    "9999-12-31T23:59:59Z",
]
_SHAPES = [None, True, [], {}, [[]], "x", 7]


def values_like(value):
    if isinstance(value, bool):
        return [not value, None]
    if isinstance(value, int):
        return [*_WHOLE, None, 0.5, float("nan")]
    if isinstance(value, float):
        return [*_REAL, *_NOT_FINITE, None, 10**400]
    if isinstance(value, str):
        return [*(_DATES if value[:4].isdigit() else _TEXTS), None]
    if isinstance(value, list):
        return [[], value[:1], value * 2, value[::-1], None]
    if isinstance(value, dict):
        return [{}, None, *(value | {key: "x"} for key in ("\x00", "\ud800")), value | {"x": 1e308}]
    return [*_SHAPES, 0, -1, 1e308, "\x00", *_DATES[:2]]


def places(data, path=()):
    """The path to every part of some JSON, and its value. Two items stand for a long list."""
    if path:
        yield path, data
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data[:2]):
            yield from places(value, (*path, key))


def changes(data):
    return [(path, value) for path, old in places(data) for value in values_like(old)]


def changed(data, path, value):
    result = copy.copy(data)
    result[path[0]] = changed(data[path[0]], path[1:], value) if path[1:] else value
    return result


def spoilt(data, random):
    """With one to three changes, of any shape."""
    for _ in range(random.randint(1, 3)):
        if found := list(places(data)):
            path, old = random.choice(found)
            like = old if random.random() < 0.7 else random.choice(found)[1]
            data = changed(data, path, random.choice([*values_like(like), like]))
    return data
