"""Adds what was read to an inventory, and says beforehand what that changes."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from pqlab_core.model import Record
from pqlab_core.readiness.inventory import (
    START_FACTS,
    WRITTEN_FACTS,
    Asset,
    ParsedInventory,
    System,
    check_size,
)
from pqlab_core.readiness.layouts import ParsedSheets, TableLayout, tables_of
from pqlab_core.readiness.software import read_software
from pqlab_core.readiness.uses import ROLES
from pqlab_core.readiness.wording import counted, listed

# These infer a system's facts, so they never overrule what a person entered.
_INFERRING_FORMS = ("cbom", "certificates", "probe")


class FieldChange(Record):
    field: str
    before: str | None
    after: str | None


class AssetChange(Record):
    name: str
    action: Literal["added", "changed", "removed"]
    before: list[str] = Field(description="Its algorithms.")
    after: list[str]


class SystemChange(Record):
    name: str
    action: Literal["added", "changed", "unchanged"]
    fields: list[FieldChange]
    assets: list[AssetChange]
    assets_left: int = Field(description="Those that stay as they are.")


class Preview(Record):
    summary: str
    changes: list[SystemChange] = Field(description="One for each system that was read.")
    notes: list[str]
    tables: list[TableLayout] = Field(description="How each table's columns were read.")
    version: int | None = Field(default=None, description="From a server, to send with the import.")


def merge(
    systems: Iterable[System], readings: Iterable[ParsedInventory], replace_assets: bool = False
) -> list[System]:
    """Systems match by name, in any letter case, and assets by key. A blank erases nothing.

    An asset is removed when the source that it came from lists its system's assets without it.
    With `replace_assets`, so is one from any other source. An export is no asset's source,
    whatever its file is called.
    """
    merged = {system.key: system for system in systems}
    fresh: dict[str, set[str | None]] = {}
    for reading in readings:
        replaced = set(reading.replaces)
        is_export = isinstance(reading, ParsedSheets) and reading.is_export
        for system in reading.systems:
            current, source = merged.get(system.key), reading.origin or reading.source
            known, read = current.assets if current else [], system.assets
            if known and isinstance(reading, ParsedSheets):
                read = _keeping_unedited(known, read)
            keys = fresh.setdefault(system.key, set())
            keys.update(asset.key for asset in read)
            known = [each for each in known if each.key in keys or each.source not in replaced]
            assets = _assets(known, read, source, keys, replace_assets, is_export)
            facts = _facts(current, system, reading.form in _INFERRING_FORMS) if current else {}
            merged[system.key] = (current or system).model_copy(update=facts | {"assets": assets})
    check_size(list(merged.values()))
    return list(merged.values())


def notes_of(readings: Iterable[ParsedInventory]) -> list[str]:
    notes = []
    typed: dict[tuple[str, str], set[str]] = {}
    for reading in readings:
        notes += [f"{reading.source}: {note}" for note in reading.notes]
        overruled: dict[str, None] = {}
        for system in reading.systems:
            for column, names in _by_column(system.assets).items():
                if typed.get((system.key, column), names) - names:
                    overruled[system.name] = None
                typed[system.key, column] = names
        if overruled:
            notes.append(
                f"{reading.source}: Its algorithms replace those that an earlier file gives for "
                f"{listed(list(overruled))}."
            )
    return notes


def preview(before: list[System], after: list[System], readings: list[ParsedInventory]) -> Preview:
    old, read = {each.key: each for each in before}, {s.key for r in readings for s in r.systems}
    changes = [_change(old.get(each.key), each) for each in after if each.key in read]
    actions = Counter(change.action for change in changes)
    return Preview(
        summary=f"{counted(actions['added'], 'system')} to add, {actions['changed']:,} to update, "
        f"{actions['unchanged']:,} already up to date.",
        changes=changes,
        notes=notes_of(readings),
        tables=tables_of(readings),
    )


def _facts(current: System, read: System, blanks_only: bool) -> dict[str, object]:
    given = {
        field: value
        for field in WRITTEN_FACTS
        if (value := getattr(read, field)) is not None
        and not (blanks_only and _stands(field, current, read))
    }
    bounds = [e for e in START_FACTS if e in (read if e in given else current).lower_bounds]
    changed = {
        f: value for f, value in given.items() if not _is_rounded(getattr(current, f), value)
    }
    return changed | {"lower_bounds": bounds}


def _stands(field: str, current: System, read: System) -> bool:
    """What a person entered stands, unless a server has since named another version of it."""
    if field == "software" and current.software:
        old, new = (read_software(each.software).product for each in (current, read))
        return not (old and new and old.name == new.name and new.series not in ((), old.series))
    return getattr(current, field) is not None


def _is_rounded(stored: object, read: object) -> bool:
    """A workbook keeps 15 digits."""
    if not (isinstance(stored, float) and isinstance(read, float)):
        return False
    return math.isclose(stored, read, rel_tol=1e-14)


def _by_column(assets: list[Asset]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for asset in assets:
        if column := asset.column:
            found.setdefault(column, set()).update(asset.algorithms)
    return found


def _keeping_unedited(known: list[Asset], read: list[Asset]) -> list[Asset]:
    """One cell may stand for several stored assets, and a blank one erases no algorithm."""
    before, after = _by_column(known), _by_column(read)
    vague = [{each.column for each in side if each.incomplete} for side in (known, read)]
    same = {role for role in ROLES if role in after and before.get(role) == after[role]}
    same -= vague[0] ^ vague[1]
    stored = {each.key: each.algorithms for each in known}
    return [each for each in known if each.column in same] + [
        each
        if each.algorithms or each.incomplete
        else each.model_copy(update={"algorithms": stored.get(each.key, [])})
        for each in read
        if each.column not in same
    ]


def _assets(
    known: list[Asset],
    read: list[Asset],
    source: str,
    fresh: set[str | None],
    replace: bool,
    is_export: bool,
) -> list[Asset]:
    def is_gone(asset: Asset) -> bool:
        if asset.key in fresh or not read:
            return False
        if asset.column:
            return replace or asset.column in fresh
        return replace or (asset.source == source and not is_export)

    assets = {asset.key: asset for asset in known if not is_gone(asset)}
    for asset in read:
        old = assets.get(asset.key)
        # Reading an export back must not drop what the export has no place for.
        certificate = asset.certificate
        if old and old.algorithms == asset.algorithms:
            certificate = certificate or old.certificate
        update = {"source": asset.source or source, "certificate": certificate}
        assets[asset.key] = asset.model_copy(update=update)
    return list(assets.values())


def _change(before: System | None, after: System) -> SystemChange:
    fields = [
        FieldChange(field=field, before=_shown(old), after=_shown(new))
        for field in WRITTEN_FACTS
        if (old := before and before.as_written(field)) != (new := after.as_written(field))
    ]
    gone = {asset.key: asset for asset in before.assets} if before else {}
    assets = []
    for asset in after.assets:
        was = gone.pop(asset.key, None)
        if was is None or was.model_copy(update={"source": asset.source}) != asset:
            assets.append(
                AssetChange(
                    name=asset.name,
                    action="changed" if was else "added",
                    before=was.algorithms if was else [],
                    after=asset.algorithms,
                )
            )
    left = len(after.assets) - len(assets)
    assets += [
        AssetChange(name=asset.name, action="removed", before=asset.algorithms, after=[])
        for asset in gone.values()
    ]
    return SystemChange(
        name=after.name,
        action="added" if before is None else "changed" if fields or assets else "unchanged",
        fields=fields,
        assets=assets,
        assets_left=left,
    )


def _shown(value: object) -> str | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    return None if value is None else str(value)
