"""Columns of any values, and results in which some rows have none."""

from typing import Any

import numpy as np

from herring._core.columns.cells import Plain
from herring._core.columns.column import plain_cells

_NUMBERS = {"b": "bool", "i": "int64", "u": "uint64", "f": "float64"}


def any_values(source: Any) -> tuple[Any, Any]:
    """For an open column's source: an array of the cells that are present, and a mask of their rows."""
    values = (
        source.values if isinstance(source, Plain) else source if isinstance(source, np.ndarray) else None
    )
    if values is None or values.dtype.kind not in "biufMm":
        cells = plain_cells(source)
        are_present = np.array([cell is not None for cell in cells], bool)
        return typed([cell for cell in cells if cell is not None]), are_present
    missing, are_numbers = getattr(source, "missing", None), values == values
    are_present = np.ones(len(values), bool) if missing is None else ~missing
    if not are_numbers.all():
        are_present[are_present], values = are_numbers, values[are_numbers]
    is_small = values.dtype.kind == "u" and int(values.max(initial=0)) < 2**63
    return values.astype(
        "int64" if is_small else _NUMBERS.get(values.dtype.kind, values.dtype), copy=False
    ), are_present


def typed(cells: list[Any]) -> Any:
    """An array of booleans, integers or floats, if one holds them exactly; or else of objects."""
    objects, kinds = np.fromiter(cells, object, len(cells)), set(map(type, cells))
    if kinds <= {int}:
        least, most = min(cells, default=0), max(cells, default=0)
        dtype = (
            "int64"
            if least >= -(2**63) and most < 2**63
            else "uint64"
            if least >= 0 and most < 2**64
            else object
        )
        return objects.astype(dtype)
    if kinds <= {int, float, np.float32, np.float16}:
        is_exact = all(abs(cell) <= 2**53 for cell in cells if type(cell) is int)
        return objects.astype("float64") if is_exact else objects
    return objects.astype(bool) if kinds == {bool} else objects


def with_fill(values: Any, rows: Any, fill: Any) -> Any:
    """The array to take those rows from. If one of them is -1, `fill` comes last in it."""
    if not len(rows) or rows[rows.argmin()] >= 0:
        return values
    filler = _filler(values, fill)
    if filler.dtype == object and values.dtype.kind in "Mm":
        values = np.fromiter(values, object, len(values))  # a cast would make integers of nanoseconds
    return np.concatenate([values.astype(filler.dtype, copy=False), filler])


def filled(numbers: Any, are_missing: Any, fill: Any) -> Any:
    """It may change `numbers`."""
    filler = _filler(numbers, fill)
    numbers = numbers.astype(filler.dtype, copy=False)
    np.putmask(numbers, are_missing, filler)
    return numbers


def _filler(values: Any, fill: Any) -> Any:
    """An array of one row, whose type holds the values too."""
    kind, [plain] = values.dtype.kind, plain_cells([fill])
    if plain is None and kind in "fMm":
        return np.array([np.nan if kind == "f" else "NaT"], values.dtype)
    if kind in "Mm" and type(plain) in (np.datetime64, np.timedelta64) and plain.dtype.kind == kind:
        return np.array([plain], np.promote_types(plain.dtype, values.dtype))
    is_nan = isinstance(fill, float | np.floating) and plain is None
    if kind not in "biuf":
        return np.fromiter([fill], object)
    values = values if len(values) else np.zeros(1, values.dtype)
    extremes = values.item(values.argmin()), values.item(values.argmax())
    filler = typed([*extremes, np.nan if is_nan else plain])[-1:]
    return filler.astype("uint64") if kind == "u" and filler.dtype.kind == "i" and plain >= 0 else filler
