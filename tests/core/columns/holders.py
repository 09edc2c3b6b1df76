"""Every kind of column, made from a list of Python's values in which None is a missing cell."""

import array
from collections import deque
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec
from uuid import UUID

import numpy as np
import pytest


class Library:
    """A test that uses an absent one is skipped."""

    def __init__(self, name):
        self._name = name

    def __getattr__(self, attribute):
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        if find_spec(self._name) is None:
            pytest.skip(f"needs {self._name}")
        if not hasattr(import_module(self._name), attribute):
            pytest.skip(f"needs a {self._name} that has {attribute}")
        setattr(self, attribute, getattr(import_module(self._name), attribute))
        return getattr(self, attribute)


pd, pl, pa, nw = map(Library, ["pandas", "polars", "pyarrow", "narwhals"])

KINDS = {int: "int", float: "float", np.float32: "float32", bool: "bool", str: "text", bytes: "bytes"}
KINDS |= {date: "day", timedelta: "duration", time: "clock", tuple: "tuple", Decimal: "decimal"}
KINDS |= {datetime: "naive", np.datetime64: "nanoseconds", UUID: "uuid"}
DTYPES = {"int": "i8", "wide": "u8", "float": "f8", "float32": "f4", "bool": "?", "text": "U", "bytes": "S"}
DTYPES |= {"naive": "M8[us]", "nanoseconds": "M8[ns]", "day": "M8[D]", "duration": "m8[us]"}

ANY = {*KINDS.values(), "wide", "zoned"}
# Those that every table library has.
EVERY = ANY - {"uuid"}
NUMBERS = {"int", "wide", "float", "float32", "bool"}
NUMPYS = set(DTYPES)
PANDAS = NUMBERS | {"text", "naive", "nanoseconds", "zoned", "duration"}


def present(cells):
    return [cell for cell in cells if cell is not None]


def kind_of(cells):
    first = present(cells)[0]
    if type(first) is int and max(present(cells)) >= 2**63:
        return "wide"
    return "zoned" if getattr(first, "tzinfo", None) else KINDS[type(first)]


class Tensor:
    """It converts to an array, and its cells hash by identity."""

    def __init__(self, cells):
        self.cells = np.asarray(cells)

    def __array__(self, dtype=None, copy=None):
        return self.cells

    def __iter__(self):
        return map(Tensor, self.cells)


def numpy(cells):
    return np.array(cells, DTYPES[kind_of(cells)])


def narrowest(cells):
    return np.array(cells, next(code for code in "BbHhIiQq" if fits(cells, np.iinfo(code))))


def fits(cells, limits):
    return limits.min <= min(cells) and max(cells) <= limits.max


def unaligned(cells):
    """Read-only too."""
    return np.frombuffer(b"\0" + numpy(cells).tobytes(), numpy(cells).dtype, offset=1)


def objects(cells):
    return np.fromiter(cells, object)


def masked(cells):
    filled = [present(cells)[0] if cell is None else cell for cell in cells]
    return np.ma.array(numpy(filled), mask=[cell is None for cell in cells])


def records(cells):
    return np.rec.fromarrays(list(map(numpy, zip(*cells, strict=True))))


def arrow(cells):
    kind = kind_of(cells)
    if kind == "tuple":
        return pa.array([cell and dict(zip("ab", cell, strict=True)) for cell in cells])
    if kind in ("wide", "float32", "nanoseconds"):
        return pa.array(masked(cells).data, mask=masked(cells).mask)
    return pa.array(cells)


def arrow_slice(cells):
    return arrow([present(cells)[-1], None, *cells, None])[2:-1]


def arrow_chunks(cells):
    return pa.chunked_array([(whole := arrow(cells))[:1], whole[:0], whole[1:]])


def null_in_dictionary(cells):
    return pa.DictionaryArray.from_arrays(pa.array(range(len(cells))[::-1]), arrow(cells[::-1]))


def runs(cells):
    """Its first run starts before the slice."""
    return pa.RunEndEncodedArray.from_arrays(range(2, len(cells) + 2), arrow(cells))[1:]


def uuids(cells):
    return pa.array([cell and cell.bytes for cell in cells], pa.uuid())


def decimals(cells):
    return pa.array([cell if cell is None else Decimal(cell) for cell in cells], pa.decimal128(38))


def many_categories(cells):
    categories = [*dict.fromkeys(present(cells)), *(type(present(cells)[0])(n) for n in range(1000, 1050))]
    return pd.Series(pd.Categorical(cells, categories[::-1]))


def polars(cells):
    return pl.from_arrow(arrow(cells))


def nullable(cells):
    kind = kind_of(cells)
    if kind == "zoned":
        return pd.array([cell and cell.astimezone(UTC) for cell in cells]).tz_convert("Asia/Tokyo")
    names = {"int": "Int64", "wide": "UInt64", "float": "Float64", "float32": "Float32", "bool": "boolean"}
    return pd.array(cells, {**DTYPES, **names, "text": "string[python]"}[kind])


def sparse(cells):
    return pd.Series(pd.arrays.SparseArray(numpy(cells), fill_value=numpy(cells)[0].item()))


@dataclass(frozen=True)
class Holder:
    hold: object
    kinds: set
    has_nulls: bool = True

    def can_hold(self, cells):
        return kind_of(cells) in self.kinds and (self.has_nulls or len(present(cells)) == len(cells))


HOLDERS = {
    "list": Holder(list, ANY),
    "tuple": Holder(tuple, EVERY),
    "iterator": Holder(iter, EVERY),
    "deque": Holder(deque, EVERY),
    "bytearrays": Holder(lambda c: [cell if cell is None else bytearray(cell) for cell in c], {"bytes"}),
    "dicts": Holder(lambda c: [cell and dict(zip("ab", cell, strict=True)) for cell in c], {"tuple"}),
    "NumPy": Holder(numpy, NUMPYS, False),
    "NumPy, narrowest": Holder(narrowest, {"int"}, False),
    "NumPy, swapped": Holder(lambda c: numpy(c).astype(numpy(c).dtype.newbyteorder()), NUMPYS, False),
    "NumPy, strided": Holder(lambda c: numpy(c[::-1]).repeat(2)[::-2], NUMPYS, False),
    "NumPy, unaligned": Holder(unaligned, NUMPYS, False),
    "NumPy, scalars": Holder(lambda c: list(numpy(c)), NUMPYS, False),
    "NumPy, objects": Holder(objects, ANY),
    "NumPy, records": Holder(records, {"tuple"}, False),
    "masked": Holder(masked, NUMPYS),
    "tensor": Holder(lambda c: Tensor(numpy(c)), NUMPYS, False),
    "memoryview": Holder(lambda c: memoryview(numpy(c).repeat(2))[::2], NUMBERS, False),
    "array.array": Holder(lambda c: array.array(numpy(c).dtype.char, c), NUMBERS - {"bool"}, False),
    "pandas": Holder(lambda c: pd.Series(numpy(c)), NUMPYS - {"day"}, False),
    "pandas, objects": Holder(lambda c: pd.Series(objects(c), dtype=object), ANY),
    "pandas, nullable": Holder(lambda c: pd.Series(nullable(c)), PANDAS),
    "pandas, array": Holder(nullable, PANDAS),
    "pandas, scalars": Holder(lambda c: list(nullable(c)), PANDAS),
    "pandas, Arrow": Holder(lambda c: pd.Series(pd.arrays.ArrowExtensionArray(arrow(c))), EVERY),
    "pandas, text": Holder(lambda c: pd.Series(c, dtype=pd.StringDtype(pa.array and "pyarrow")), {"text"}),
    "pandas, sparse": Holder(sparse, NUMBERS, False),
    "pandas, categorical": Holder(lambda c: pd.Series(nullable(c), dtype="category"), PANDAS),
    "pandas, many categories": Holder(many_categories, {"int", "text"}),
    "pandas, Index": Holder(lambda c: pd.Index(nullable(c)), PANDAS),
    "pandas, MultiIndex": Holder(lambda c: pd.MultiIndex.from_tuples(c), {"tuple"}, False),
    "polars": Holder(polars, EVERY),
    "polars, chunks": Holder(lambda c: polars(c)[:1].append(polars(c)[1:]), EVERY),
    "polars, categorical": Holder(lambda c: pl.Series(c, dtype=pl.Categorical), {"text"}),
    "polars, enum": Holder(lambda c: pl.Series(c, dtype=pl.Enum(sorted({*present(c)}))), {"text"}),
    "polars, decimal": Holder(lambda c: pl.from_arrow(decimals(c)), {"int", "wide"}),
    "polars, Int128": Holder(lambda c: pl.Series(c, dtype=pl.Int128), {"int", "wide"}),
    "Arrow": Holder(arrow, EVERY),
    "Arrow, chunks": Holder(arrow_chunks, EVERY),
    "Arrow, slice": Holder(arrow_slice, EVERY),
    "Arrow, dictionary": Holder(lambda c: arrow(c).dictionary_encode(), EVERY - {"tuple"}),
    "Arrow, null in dictionary": Holder(null_in_dictionary, EVERY),
    "Arrow, large_string": Holder(lambda c: pa.array(c, pa.large_string()), {"text"}),
    "Arrow, string_view": Holder(lambda c: pa.array(c, pa.string_view()), {"text"}),
    "Arrow, large_binary": Holder(lambda c: pa.array(c, pa.large_binary()), {"bytes"}),
    "Arrow, binary_view": Holder(lambda c: pa.array(c, pa.binary_view()), {"bytes"}),
    "Arrow, UUID": Holder(lambda c: uuids([None, *c])[1:], {"uuid"}),
    "Arrow, runs": Holder(runs, EVERY),
    "Arrow, decimal": Holder(decimals, {"int", "wide"}),
    "Arrow, scalars": Holder(lambda c: list(arrow(c)), EVERY),
    "narwhals, pandas": Holder(lambda c: nw.from_native(pd.Series(nullable(c)), series_only=True), PANDAS),
    "narwhals, polars": Holder(lambda c: nw.from_native(polars(c), series_only=True), EVERY),
    "narwhals, dictionary": Holder(
        lambda c: nw.from_native(pa.chunked_array([null_in_dictionary(c)]), series_only=True), {"int", "text"}
    ),
    "narwhals, Arrow": Holder(lambda c: nw.from_native(arrow_chunks(c), series_only=True), EVERY),
}


def holders_of(cells):
    return [name for name, holder in HOLDERS.items() if holder.can_hold(cells)]


def held(holder, cells):
    return HOLDERS[holder].hold(list(cells))


def typed(values):
    return [(type(value), value) for value in values]
