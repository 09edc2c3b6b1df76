"""All that herring knows of pandas, polars and pyarrow: narwhals, and the help that it needs.

None of the three is imported here. If a caller has one's column, that library is loaded already.
"""

import sys
from itertools import chain

import numpy as np

from herring._core.columns.cells import Plain, only_cell, plain_array, plain_item
from herring._core.columns.ids import nested_fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_LIBRARIES = {"pandas", "polars", "pyarrow", "narwhals"}
_ENCODINGS = {"string": "text", "large_string": "text", "string_view": "text"}
_ENCODINGS |= {"binary": "binary", "large_binary": "binary", "binary_view": "binary"}
# Up to this many rows, polars turns categories into strings sooner than it lists a million of them.
_FEW_ROWS = 50_000


def _is_from(given: object, library: str, name: str) -> bool:
    kind = getattr(sys.modules.get(library), name, None)
    return isinstance(kind, type) and isinstance(given, kind)


def plain_column(source: "Any", name: str, may_be_masked: bool) -> Plain:
    """For anything that has `__array__` or a buffer."""
    if not any(kind.__module__.partition(".")[0] in _LIBRARIES for kind in type(source).__mro__):
        return plain_array(source, name, may_be_masked)
    native = source.to_native() if _is_from(source, "narwhals", "Series") else source
    if _is_from(native, "polars", "Series"):
        return _from_polars(native, name)
    if _is_from(native, "pyarrow", "Array") or _is_from(native, "pyarrow", "ChunkedArray"):
        return _from_arrow(native, name)
    if _is_from(native, "pandas", "MultiIndex"):  # its own tuples would lose the width of a float
        return _from_struct(native.names, map(_level_rows, native.codes, native.levels), None, name)
    if isinstance(getattr(native, "dtype", None), np.dtype):
        return _from_pandas_on_numpy(native, name)
    if _is_from(native, "pandas", "Index") or _is_from(native, "pandas.api.extensions", "ExtensionArray"):
        native = sys.modules["pandas"].Series(native, copy=False)
    if not _is_from(native, "pandas", "Series"):
        return plain_array(native, name, may_be_masked)
    if _is_in_arrow(native):
        return _from_arrow(sys.modules["pyarrow"].array(native.array), name)
    return _from_pandas(native, name)


def _level_rows(codes: "Any", level: "Any") -> "Any":
    categorical = sys.modules["pandas"].Categorical
    return (
        categorical(level).take(codes, allow_fill=True)
        if level.hasnans
        else categorical.from_codes(codes, level)
    )


def _from_polars(column: "Any", name: str) -> Plain:
    polars = sys.modules["polars"]
    column = column.alias("")  # its own methods would read its name as a pattern
    if _should_cast_categories(column):
        column = column.cast(polars.String)
    kind = column.dtype
    if kind == polars.Struct:
        parts = column.struct.unnest().get_columns()
        return _from_struct([part.name for part in parts], parts, column.is_null().to_numpy(), name)
    if kind in (polars.String, polars.Categorical, polars.Enum, polars.Binary):
        return _InArrow(column, "binary" if kind == polars.Binary else "text")
    if kind in (polars.Int64, polars.UInt64, polars.Float64) and not column.null_count():
        return Plain(column.to_numpy())  # the commonest columns need nothing more
    return _from_series(column)


def _should_cast_categories(column: "Any") -> bool:
    """Even to ask for an Enum's `dtype` lists its categories. Before 1.34, polars exports none soundly."""
    polars = sys.modules["polars"]
    if column.to_physical().dtype not in (polars.UInt8, polars.UInt16, polars.UInt32):
        return False
    present = column.drop_nulls() if column.null_count() else column
    if not len(present):
        return bool(column.dtype in (polars.Categorical, polars.Enum))
    if not isinstance(present[0], str):
        return False
    if len(column) < _FEW_ROWS or [*map(int, polars.__version__.split(".")[:2])] < [1, 34]:
        return True
    kind = column.dtype
    return bool(kind == polars.Enum and len(column) < len(kind.categories))


def _is_in_arrow(column: "Any") -> bool:
    """For a pandas Series. Its categories count too, if they are text and fewer than its rows."""
    kind = column.dtype
    if _is_from(kind, "pandas", "CategoricalDtype") and len(kind.categories) <= len(column):
        kind = kind.categories.dtype if _is_from(kind.categories.dtype, "pandas", "StringDtype") else None
    return getattr(kind, "storage", None) == "pyarrow"


def _from_arrow(column: "Any", name: str) -> Plain:
    arrow = sys.modules["pyarrow"]
    column = arrow.chunked_array([column]) if isinstance(column, arrow.Array) else column
    kind = column.type
    if arrow.types.is_run_end_encoded(kind):
        as_dictionary = arrow.dictionary(arrow.int64(), kind.value_type)
        return _from_arrow(arrow.chunked_array(map(_runs_as_codes, column.chunks), as_dictionary), name)
    if encoding := _encoding_of(kind.value_type if arrow.types.is_dictionary(kind) else kind):
        return _InArrow(column, encoding)
    if arrow.types.is_dictionary(kind):
        decoded = [part.dictionary.take(part.indices) for part in column.chunks]
        return _from_arrow(arrow.chunked_array(decoded, kind.value_type), name)
    if arrow.types.is_struct(kind):
        return _from_struct(
            [field.name for field in kind], column.flatten(), column.is_null().to_numpy(), name
        )
    return _from_series(column)


def _runs_as_codes(runs: "Any") -> "Any":
    rows = np.arange(runs.offset, runs.offset + len(runs), dtype="int64")
    codes = np.searchsorted(runs.run_ends.to_numpy(), rows, "right").astype("int64")
    return sys.modules["pyarrow"].DictionaryArray.from_arrays(codes, runs.values)


def _encoding_of(kind: "Any") -> "str | None":
    """An extension type may call itself anything."""
    if _is_from(kind, "pyarrow", "UuidType"):
        return "uuid"
    arrow = sys.modules["pyarrow"]
    if arrow.types.is_fixed_size_binary(kind):
        return "binary"
    return _ENCODINGS.get(str(kind)) if type(kind) is arrow.DataType else None


def _from_struct(names: "Any", parts: "Any", missing: "Any", name: str) -> Plain:
    """The parts go by position, since pyarrow reads a name as a path, and polars as a pattern."""
    columns = [plain_column(part, name, True) for part in parts]
    if not columns:
        raise TypeError(f"{name} is a struct without fields")
    rows = _objects(zip(*columns, strict=True))
    fields = nested_fields(names, [column.fields for column in columns])
    return Plain(rows if missing is None else rows[~missing], missing, fields=fields)


def _from_pandas_on_numpy(column: "Any", name: str) -> Plain:
    """Unlike NumPy's own, its dates are known to have no zone."""
    return Plain(plain_array(column, name, True).values, None, False)


def _from_pandas(column: "Any", name: str) -> Plain:
    if _is_from(column.dtype, "pandas", "CategoricalDtype"):
        return _from_categories(column.array, name)
    if isinstance(column.dtype, np.dtype):
        return _from_pandas_on_numpy(column, name)
    is_sparse = _is_from(column.dtype, "pandas", "SparseDtype")
    if is_sparse or column.dtype.kind in "biufO":
        # Without a type, a missing cell or a sparse column's fill value could turn integers into floats.
        kind = column.dtype.subtype if is_sparse else getattr(column.dtype, "numpy_dtype", object)
        missing = np.asarray(column.isna())
        return Plain((column[~missing] if missing.any() else column).to_numpy(kind), missing)
    return _from_series(column)


def _from_categories(column: "Any", name: str) -> Plain:
    """For a pandas Categorical. It reads its rows or its categories, whichever are fewer."""
    categories, codes = column.categories, column.codes[column.codes >= 0]
    if len(codes) < len(categories):
        categories, codes = categories.take(codes), slice(None)
    kinds = plain_column(categories, name, True)
    values = _objects(kinds) if kinds.values is None else kinds.values
    return Plain(values[codes], column.codes < 0, kinds.is_zoned, kinds.fields)


def _from_series(column: "Any") -> Plain:
    import narwhals.stable.v2 as nw

    series = nw.from_native(column, series_only=True)
    kind = series.dtype
    is_number = kind.is_float() or (kind.is_integer() and kind not in (nw.Int128, nw.UInt128))
    if not (is_number or kind in (nw.Boolean, nw.Date, nw.Datetime, nw.Duration, nw.Time)):
        return Plain(_objects(series.to_list()))
    missing = series.is_null().to_numpy() if series.null_count() else None
    present = series if missing is None else series.drop_nulls()
    values = _times_of_day(present) if kind == nw.Time else present.to_numpy()
    return Plain(values, missing, getattr(kind, "time_zone", None) is not None)


def _times_of_day(series: "Any") -> "Any":
    """One with nanoseconds, which `datetime.time` would drop, comes as a duration that Python cannot hold."""
    import narwhals.stable.v2 as nw

    if not str(getattr(series.to_native(), "type", "[ns]")).endswith("[ns]"):
        return _objects(series.to_list())
    ticks = series.cast(nw.Int64).to_numpy()
    moments = ticks.view("datetime64[ns]").astype("datetime64[us]").tolist()
    return _objects(
        np.timedelta64(tick, "ns") if tick % 1000 else moment.time()
        for tick, moment in zip(ticks.tolist(), moments, strict=True)
    )


def _objects(cells: "Any") -> "Any":
    return np.fromiter(cells, object)


class _InArrow(Plain):
    """For a polars Series or a chunked array. It becomes an object for each row only if it is iterated."""

    def __init__(self, column: "Any", encoding: str) -> None:
        super().__init__(None, None, False)
        self.arrow, self.encoding = column, encoding

    def __len__(self) -> int:
        return len(self.arrow)

    def __iter__(self) -> "Iterator[Any]":
        slices = (self.arrow[row : row + 8192] for row in range(0, len(self), 8192))
        is_polars = _is_from(self.arrow, "polars", "Series")
        return chain.from_iterable(part.to_list() if is_polars else part.to_pylist() for part in slices)


def columns_of(table: "Any") -> "list[tuple[Any, Any]] | None":
    """Each column of a frame or an array of two dimensions, with its name or place; or else None."""
    table = table.to_native() if _is_from(table, "narwhals", "DataFrame") else table
    if _is_from(table, "pandas", "DataFrame"):
        names, columns = table.columns, [column for _, column in table.items()]
    elif _is_from(table, "polars", "DataFrame"):
        names, columns = table.columns, table.get_columns()
    elif _is_from(table, "pyarrow", "Table") or _is_from(table, "pyarrow", "RecordBatch"):
        names, columns = table.schema.names, table.columns
    else:
        return list(enumerate(np.asanyarray(table).T)) if getattr(table, "ndim", None) == 2 else None
    return list(zip(names, columns, strict=True))


def plain_scalar(given: "Any") -> "Any":
    """For a value whose class is not Python's own."""
    if _is_from(given, "pyarrow", "Scalar"):
        arrow, plain_types = sys.modules["pyarrow"], ("string", "large_string", "double", "bool")
        if arrow.types.is_integer(given.type) or str(given.type) in plain_types:
            return given.as_py()
        cell = only_cell(_from_arrow(arrow.array([given], given.type), ""))
        if isinstance(cell, np.datetime64):  # which would not say that it has no zone
            from herring._core.columns.dates import date_id

            return date_id(cell) or cell
        return cell
    if hasattr(type(given), "__array__"):
        return plain_item(given)
    pandas = sys.modules.get("pandas")
    return None if given is getattr(pandas, "NA", None) or given is getattr(pandas, "NaT", None) else given


def labelled_index(column: "Any") -> "Any":
    """The index of a Series, if a reader could take it to say whose each row is. Otherwise None."""
    column = column.to_native() if _is_from(column, "narwhals", "Series") else column
    if not _is_from(column, "pandas", "Series"):
        return None
    index = column.index
    # pandas 3 also makes a RangeIndex of any evenly spaced ids.
    is_default = _is_from(index, "pandas", "RangeIndex") and (index.start, index.step, index.name) == (
        0,
        1,
        None,
    )
    return None if is_default else index
