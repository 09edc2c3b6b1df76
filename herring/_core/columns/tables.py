"""All that herring knows of pandas, polars and pyarrow: narwhals, and the help that it needs.

None of the three is imported here. If a caller has one's column, that library is loaded already.
"""

import sys
from itertools import chain

import numpy as np

from herring._core.columns.cells import Plain, plain_array, plain_item

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_LIBRARIES = {"pandas", "polars", "pyarrow", "narwhals"}


def _is_from(given: object, library: str, name: str) -> bool:
    kind = getattr(sys.modules.get(library), name, None)
    return isinstance(kind, type) and isinstance(given, kind)


def plain_column(source: "Any", name: str, may_be_masked: bool) -> Plain:
    """For anything that has `__array__` or a buffer."""
    if not any(kind.__module__.partition(".")[0] in _LIBRARIES for kind in type(source).__mro__):
        return plain_array(source, name, may_be_masked)
    if _is_from(source, "pandas", "MultiIndex"):  # its own tuples would lose the width of a float
        levels = map(sys.modules["pandas"].Categorical.from_codes, source.codes, source.levels)
        return Plain(_rows(levels, name), fields=source.names)
    dtype: Any = getattr(source, "dtype", None)
    if isinstance(dtype, np.dtype):
        return _from_pandas_on_numpy(source, name)
    if _is_from(dtype, "polars", "Enum") and len(source) < len(dtype.categories):
        source = source.cast(str)  # or every category would be read
    import narwhals.stable.v2 as nw

    native = source.to_native() if _is_from(source, "narwhals", "Series") else source
    if _is_from(native, "pandas", "Index") or _is_from(native, "pandas.api.extensions", "ExtensionArray"):
        native = sys.modules["pandas"].Series(native, copy=False)
    if _is_from(native, "pandas", "Series"):
        if not _is_in_arrow(native):
            return _from_pandas(native, name)
        native = sys.modules["pyarrow"].array(native.array)
    if _is_from(native, "pyarrow", "Array") or _is_from(native, "pyarrow", "ChunkedArray"):
        native = _decoded(native)
    series = nw.from_native(native, series_only=True, pass_through=True)
    if not isinstance(series, nw.Series):
        return plain_array(native, name, may_be_masked)
    is_text = series.dtype in (nw.String, nw.Categorical, nw.Enum) and hasattr(native, "__arrow_c_stream__")
    return _Text(series) if is_text else _from_series(series, name)


def _is_in_arrow(column: "Any") -> bool:
    """For a pandas Series. Its categories count too, if they are text."""
    kind = column.dtype
    if _is_from(kind, "pandas", "CategoricalDtype") and _is_from(
        kind.categories.dtype, "pandas", "StringDtype"
    ):
        kind = kind.categories.dtype
    return getattr(kind, "storage", None) == "pyarrow"


def _decoded(column: "Any") -> "Any":
    """A chunked array, with no dictionary unless that holds text."""
    arrow = sys.modules["pyarrow"]
    column = arrow.chunked_array([column]) if isinstance(column, arrow.Array) else column
    kind = column.type.value_type if arrow.types.is_dictionary(column.type) else None
    if kind is None or (type(kind) is arrow.DataType and "string" in str(kind)):
        return column
    return arrow.chunked_array([part.dictionary.take(part.indices) for part in column.chunks], kind)


def _from_pandas_on_numpy(column: "Any", name: str) -> Plain:
    """Unlike NumPy's own, its dates are known to have no zone."""
    return Plain(plain_array(column, name, True).values, None, False)


def _from_pandas(column: "Any", name: str) -> Plain:
    import narwhals.stable.v2 as nw

    if _is_from(column.dtype, "pandas", "CategoricalDtype"):
        kinds, codes = plain_column(column.cat.categories, name, True), column.array.codes
        values = _objects(kinds) if kinds.values is None else kinds.values
        return Plain(values[codes[codes >= 0]], codes < 0, kinds.is_zoned)
    if isinstance(column.dtype, np.dtype):
        return _from_pandas_on_numpy(column, name)
    is_sparse = _is_from(column.dtype, "pandas", "SparseDtype")
    if is_sparse or column.dtype.kind in "biufO":
        # Without a type, a missing cell or a sparse column's fill value could turn integers into floats.
        kind = column.dtype.subtype if is_sparse else getattr(column.dtype, "numpy_dtype", object)
        missing = np.asarray(column.isna())
        return Plain((column[~missing] if missing.any() else column).to_numpy(kind), missing)
    return _from_series(nw.from_native(column, series_only=True), name)


def _from_series(series: "Any", name: str) -> Plain:
    import narwhals.stable.v2 as nw

    kind = series.dtype
    is_number = kind.is_float() or (kind.is_integer() and kind not in (nw.Int128, nw.UInt128))
    if not (is_number or kind in (nw.Boolean, nw.Date, nw.Datetime, nw.Duration, nw.Time, nw.Struct)):
        return Plain(_objects(series.to_list()))
    missing = series.is_null().to_numpy() if series.null_count() else None
    if kind == nw.Struct:
        fields = [field.name for field in kind.fields]
        rows = _rows((series.struct.field(field).to_native() for field in fields), name)
        return Plain(rows if missing is None else rows[~missing], missing, fields=fields)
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


def _rows(parts: "Any", name: str) -> "Any":
    return _objects(zip(*(plain_column(part, name, True) for part in parts), strict=True))


def _objects(cells: "Any") -> "Any":
    return np.fromiter(cells, object)


class _Text(Plain):
    """It becomes an object for each row only if it is iterated."""

    def __init__(self, series: "Any") -> None:
        super().__init__(None, None, False)
        self._series, self.text = series, series.to_native()

    def __len__(self) -> int:
        return len(self._series)

    def __iter__(self) -> "Iterator[Any]":
        return chain.from_iterable(
            self._series[row : row + 8192].to_list() for row in range(0, len(self), 8192)
        )


def plain_scalar(given: "Any") -> "Any":
    """For a value whose class is not Python's own."""
    if _is_from(given, "pyarrow", "Scalar"):
        arrow, plain_types = sys.modules["pyarrow"], ("string", "large_string", "double", "bool")
        if arrow.types.is_integer(given.type) or str(given.type) in plain_types:
            return given.as_py()
        cell = next(iter(plain_column(arrow.array([given], given.type), "", True)))
        if isinstance(cell, np.datetime64):  # which would not say that it has no zone
            from herring._core.columns.dates import date_id

            return date_id(cell) or cell
        return cell
    if hasattr(type(given), "__array__"):
        return plain_item(given)
    pandas = sys.modules.get("pandas")
    return None if given is getattr(pandas, "NA", None) or given is getattr(pandas, "NaT", None) else given


def index_beside(values: "Any", keys: "Any") -> "Any":
    """The labels of a Series, if a reader could take them to say whose each value is. Otherwise none."""
    if not _is_from(values, "pandas", "Series"):
        return ()
    # pandas 3 also makes a RangeIndex of evenly spaced ids, but that has a name or runs backwards.
    if _is_from(values.index, "pandas", "RangeIndex") and values.index.name is None and values.index.step > 0:
        return ()
    return () if _is_from(keys, "pandas", "Series") and keys.index.equals(values.index) else values.index
