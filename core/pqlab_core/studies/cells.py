"""Puts our figure and the published one side by side, in one unit."""

from pqlab_core.measures.figure import NoFigureError, StudyFigure
from pqlab_core.studies.report import StudyCell, StudyValue
from pqlab_core.units import all_digits, number_ends, number_text, with_unit


def cell_of(
    found: StudyFigure | NoFigureError, unit: tuple[str, float], published: float | None
) -> StudyCell:
    name, theirs = unit[0], None
    if published is not None:
        text = with_unit(all_digits(published), name)
        theirs = StudyValue(value=published, text=text, evidence="published")
    if isinstance(found, NoFigureError):
        return StudyCell(unit=name, ours=None, missing=sentence(str(found)), published=theirs)
    return StudyCell(unit=name, ours=_shown(found, *unit), missing=None, published=theirs)


def sentence(text: str) -> str:
    """Only a plain word is capitalised, since `liboqs` and `p384_kyber768` are names."""
    plain = text.partition(" ")[0] in ("this", "the", "no", "it", "there", "a")
    return (text[0].upper() + text[1:] if plain else text).rstrip(".") + "."


def _shown(figure: StudyFigure, unit: str, scale: float) -> StudyValue:
    value = None if figure.value is None else figure.value / scale
    shown = StudyValue(
        value=value,
        text="not reached" if value is None else with_unit(number_text(value, figure.whole), unit),
        evidence=figure.evidence,
        box=[each / scale for each in figure.box] if figure.box else None,
    )
    if figure.interval:
        shown.ci95 = figure.interval[0] / scale, figure.interval[1] / scale
        if not figure.is_exact:
            counts = [number_text(end, whole=True) for end in shown.ci95]
            ends = counts if figure.whole else number_ends(*shown.ci95)
            shown.ci95_text = (" to " if shown.ci95[0] < 0 else "–").join(ends)
    return shown
