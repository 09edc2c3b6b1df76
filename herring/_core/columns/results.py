"""Columns of any values, and results in which some rows have none."""

from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import compress
from typing import Any

import numpy as np

from herring._core.columns.cells import Plain, with_names
from herring._core.columns.column import plain_cells


def any_values(source: Any) -> tuple[Any, Any]:
    """For an open column's source: an array of the cells that are present, and a mask of their rows."""
    column = Plain(source) if isinstance(source, np.ndarray) else source
    values = column.values if isinstance(column, Plain) and not column.is_zoned else None
    if values is None or values.dtype.kind not in "biufMm":
        return _cell_values(list(source), getattr(source, "fields", ()))
    are_present = np.ones(len(values), bool) if column.missing is None else ~column.missing
    if not (are_numbers := values == values).all():
        are_present[are_present], values = are_numbers, values[are_numbers]
    if values.dtype.kind in "iu":
        values = values.astype("int64" if int(values.max(initial=0)) < 2**63 else "uint64", copy=False)
    elif values.dtype.kind == "f":
        values = values.astype(np.promote_types(values.dtype, "float64"), copy=False)
    return values, are_present


def _cell_values(given: list[Any], fields: Any) -> tuple[Any, Any]:
    """Decimals become integers only if none has decimal places, so that 10.00 stays beside 10.50."""
    cells = plain_cells([with_names(cell, fields) for cell in given] if fields else given)
    are_present = np.array([cell is not None for cell in cells], bool)
    if any(map(_has_decimal_places, compress(given, are_present))):
        cells = [first if type(first) is Decimal else cell for first, cell in zip(given, cells, strict=True)]
    return typed(list(compress(cells, are_present))), are_present


def _has_decimal_places(cell: Any) -> bool:
    return type(cell) is Decimal and not cell.same_quantum(1)


def are_booleans(source: Any, fill: Any) -> bool:
    """Whether an open column's cells are. If it has neither cells nor a type, `fill` decides."""
    values = source.values if isinstance(source, Plain) else source
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return bool(values.dtype.kind == "b")
    is_empty = True
    for cell in source:
        [plain] = plain_cells([cell])
        if plain is not None:
            if type(plain) is not bool:
                return False
            is_empty = False
    return not is_empty or isinstance(fill, bool | np.bool_)


def typed(cells: list[Any]) -> Any:
    """An array of booleans, integers, floats or dates, if one holds them exactly; or else of objects."""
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
    if kinds == {datetime} and all(cell.tzinfo is None for cell in cells):
        return objects.astype("datetime64[us]")
    if kinds == {date}:
        return objects.astype("datetime64[D]")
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
    if kind in "Mm" and (time := _time_as(plain, values.dtype)) is not None:
        return time
    is_nan = isinstance(fill, float | np.floating) and plain is None
    if kind not in "biuf":
        return np.fromiter([fill], object)
    is_flag = type(plain) is bool
    if (is_flag and not len(values)) or (kind == "b" and isinstance(plain, int) and plain in (0, 1)):
        return np.array([plain], bool)
    plain = int(plain) if is_flag else plain
    values = values if len(values) else np.zeros(1, values.dtype)
    extremes = +values.item(values.argmin()), +values.item(values.argmax())  # a boolean is 0 or 1
    filler = typed([*extremes, np.nan if is_nan else plain])[-1:]
    return filler.astype("uint64") if kind == "u" and filler.dtype.kind == "i" and plain >= 0 else filler


def _time_as(time: Any, dtype: Any) -> Any:
    """An array of one date or duration, or None if that type does not hold it exactly."""
    kinds = (date, np.datetime64) if dtype.kind == "M" else (timedelta, np.timedelta64)
    if isinstance(time, kinds) and getattr(time, "tzinfo", None) is None:
        with suppress(OverflowError):
            given = np.array([getattr(time, "asm8", time)], f"{dtype.kind}8")  # a Timestamp has nanoseconds
            if (cast := given.astype(dtype)).astype(given.dtype)[0] == given[0]:
                return cast
    return None
