"""The plain form of an array, and Python's own value for one of NumPy's scalars."""

from itertools import chain

import numpy as np

from herring._core.columns.ids import nested_fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_SLICE = 8192


class Plain:
    """A column as a one-dimensional array of the cells that are present, and a mask of the missing ones.

    Zoned dates are in UTC. `is_zoned` is None for NumPy's dates, which do not say. `fields` are as in
    ids.pxd. Where equal cells have equal bytes, `encoding` says what those mean: "text", "binary" or "uuid"
    for the stream `arrow`, and a dtype and whether it is zoned for `ticks`.
    """

    def __init__(
        self, values: "Any", missing: "Any" = None, is_zoned: bool | None = None, fields: "Any" = ()
    ) -> None:
        self.values, self.is_zoned, self.fields = values, is_zoned, fields
        has_ticks = values is not None and values.dtype.kind in "Mm"
        self.encoding: Any = (values.dtype.newbyteorder("="), bool(is_zoned)) if has_ticks else None
        self.missing = missing if missing is not None and missing.any() else None

    def __len__(self) -> int:
        return len(self.values if self.missing is None else self.missing)

    def __iter__(self) -> "Iterator[Any]":
        """A missing cell is None. Objects are made a slice at a time, so that they are still in the cache."""
        present = chain.from_iterable(map(self._slice, range(0, len(self.values), _SLICE)))
        if self.missing is None:
            return present
        return (None if is_missing else next(present) for is_missing in self.missing.tolist())

    def as_numbers(self, are_counted: bool) -> "Any":
        """A number for each row, with 0 where it is `missing`; or None if that takes a look at each cell."""
        values = self.values
        if values is not None and are_counted and values.dtype.kind in "Mm":
            values = np.where(np.isnat(values), np.nan, 0)
        if values is None or values.dtype.kind not in "biuf":
            return None
        return self._filled(values, 0)

    def ticks(self) -> "Any":
        """For dates or durations: each row's integer, which is NaT's where it is missing."""
        return self._filled(np.asarray(self.values, self.encoding[0]), "NaT").view("int64")

    def _filled(self, values: "Any", filler: object) -> "Any":
        if self.missing is None:
            return values
        filled = np.full(len(self), filler, values.dtype)
        filled[~self.missing] = values
        return filled

    def _slice(self, start: int) -> "Any":
        values = self.values[start : start + _SLICE]
        if values.dtype.names:
            return zip(*(plain_array(values[name], name, True) for name in values.dtype.names), strict=True)
        if self.is_zoned:
            from herring._core.columns.dates import in_utc

            return map(in_utc, values)
        return values if _stays_numpys(values.dtype) else values.tolist()


def _stays_numpys(dtype: "Any") -> bool:
    """Python's value would lose the width of a float, or the unit of a date."""
    return dtype.kind in "Mm" or (dtype.kind == "f" and dtype.itemsize != 8)


def _record_fields(dtype: "Any") -> "Any":
    return (
        nested_fields(dtype.names, [_record_fields(dtype[name]) for name in dtype.names])
        if dtype.names
        else ()
    )


def plain_array(source: "Any", name: str, may_be_masked: bool) -> Plain:
    array = np.asanyarray(source)
    if array.ndim != 1:
        remedy = "pass one, as array[:, 0]" if array.ndim else "pass a list or an array"
        raise TypeError(f"{name} must be one column, but has {array.ndim} dimensions: {remedy}")
    if type(array) is np.ndarray or not isinstance(array, np.ma.MaskedArray):
        return Plain(np.asarray(array), fields=_record_fields(array.dtype))
    if array.dtype.names:
        return Plain(array, fields=_record_fields(array.dtype))
    missing = np.ma.getmaskarray(array)
    if missing.any() and not may_be_masked:
        raise ValueError(f"{name}[{missing.argmax()}] is missing: drop the masked rows, or fill them in")
    return Plain(np.asarray(array)[~missing], missing)


def only_cell(column: Plain) -> "Any":
    return with_names(next(iter(column)), column.fields)


def with_names(cell: "Any", fields: "Any") -> "Any":
    """A struct becomes a `dict`, which keeps the names of its fields."""
    has_names = fields and cell is not None and len(set(fields[0])) == len(cell)
    return dict(zip(fields[0], cell, strict=True)) if has_names else cell


def plain_item(given: "Any") -> "Any":
    """For anything that has `__array__`. What is more than one cell stays as it is."""
    if not isinstance(given, np.generic) or given.dtype.names:
        is_cell = getattr(given, "ndim", 0) == 0 and (array := np.asanyarray(given)).ndim == 0
        return only_cell(plain_array(array.reshape(1), "", True)) if is_cell else given
    return (given if given == given else None) if _stays_numpys(given.dtype) else given.item()
