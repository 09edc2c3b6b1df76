"""Columns from lists, NumPy, pandas, polars and pyarrow, and arrays for results.

No table library is imported here. If a caller has one's column, that library is loaded already.
"""

from _collections_abc import Mapping

from cpython.buffer cimport PyBUF_FORMAT, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_FromStringAndSize
from cpython.object cimport PyObject
from libc.math cimport INFINITY, NAN, fabs
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport (
    allow_interrupt,
    check_source_size,
    is_iterable,
    loaded,
    read_int64,
    subscripted,
)
from herring._core.base.arrays cimport (
    Array,
    Item,
    append_reference,
    new_integers,
    new_references,
    object_at,
    plain_scalar,
    plain_values,
    read_arrow_strings,
    read_integers,
    sized_for,
)

cdef enum:
    SLICE = 8192

# From here up, floats no longer tell neighbouring integers apart.
cdef double EXACT_LIMIT = 2.0 ** 53


cdef bint is_from(object given, str library, str name) except -1:
    """Whether it is an instance of the library's class."""
    kind = loaded(library, name)
    return kind is not None and isinstance(given, kind)


cdef bint is_missing(object given) except -1:
    if isinstance(given, str):
        return not given
    if isinstance(given, float) or is_from(given, "numpy", "generic"):
        return given != given
    if is_from(given, "decimal", "Decimal"):
        return given.is_nan()
    return (
        given is None
        or given is loaded("pandas", "NA")
        or given is loaded("pandas", "NaT")
        or given is loaded("numpy.ma", "masked")
    )


cdef int refuse_missing(str name, int64_t row) except -1:
    raise ValueError(f"{subscripted(name, row)} is missing: it is None, NaN, a null or an empty string")


cdef object column_values(object source, str name, bint may_be_set):
    """A one-dimensional NumPy array, or else an iterable of values. Zoned dates in an array are in UTC."""
    if type(source) is list or type(source) is tuple:
        return source
    check_is_column(source, name, may_be_set)
    if is_from(source, "numpy", "ndarray"):
        return from_numpy(source, name)
    if is_from(source, "pandas", "Series") or is_from(source, "pandas", "Index"):
        return from_pandas(source)
    if is_from(source, "pandas.api.extensions", "ExtensionArray"):
        return from_pandas(source)
    if is_from(source, "polars", "Series"):
        return from_polars(source)
    if is_from(source, "pyarrow", "Array") or is_from(source, "pyarrow", "ChunkedArray"):
        return from_arrow(source)
    if isinstance(source, memoryview) or is_from(source, "array", "array"):
        import numpy

        return from_numpy(numpy.asarray(source), name)
    return source


cdef int check_is_column(object source, str name, bint may_be_set) except -1:
    kind = type(source)
    if hasattr(kind, "columns") and getattr(source, "ndim", 2) != 1:
        raise TypeError(f"{name} must be one column, not a whole {kind.__name__}")
    if isinstance(source, (set, frozenset)) and not may_be_set:
        raise TypeError(f"{name} is read by position, so it cannot be a {kind.__name__}")
    is_one_value = isinstance(source, (str, bytes, bytearray)) or is_from(source, "numpy", "generic")
    if is_one_value or isinstance(source, Mapping) or not is_iterable(source):
        raise TypeError(f"{name} must be a column, such as a list or an array, not {kind.__name__}")
    return check_source_size(source) if getattr(source, "ndim", 1) else 0


cdef object from_numpy(object array, str name):
    if array.ndim != 1:
        raise TypeError(f"{name} must be one-dimensional, but has {array.ndim} dimensions")
    if is_from(array, "numpy.ma", "MaskedArray"):
        return list(array) if array.dtype.names is None and array.mask.any() else array.data
    return array


cdef object from_pandas(object column):
    dtype = column.dtype
    if getattr(dtype, "storage", None) == "pyarrow":
        return from_arrow(loaded("pyarrow", "array")(column))
    if is_from(dtype, "numpy", "dtype"):
        return column.to_numpy()
    numbers = dtype.categories.dtype if is_from(dtype, "pandas", "CategoricalDtype") else dtype
    if is_from(numbers, "pandas", "SparseDtype"):
        numbers = numbers.subtype
    if numbers.kind == "f":
        return column.to_numpy(f"f{numbers.itemsize}", na_value=NAN)
    if column.isna().any():
        return column.tolist()  # an array would turn integers into floats
    if numbers.kind in "iu" and is_from(numbers, "numpy", "dtype"):
        return column.to_numpy(numbers)  # a sparse column's fill value could turn it into floats
    if is_from(dtype, "pandas", "DatetimeTZDtype"):
        return column.to_numpy(f"datetime64[{dtype.unit}]")
    return column.to_numpy()


cdef object from_polars(object column):
    name = column.dtype.base_type().__name__
    is_integer = name.startswith(("Int", "UInt")) and not name.endswith("128")
    if name.startswith(("Float", "Date", "Duration")) or (is_integer and not column.null_count()):
        return column.to_numpy()
    return column.to_list()


cdef object from_arrow(object column):
    kind = column.type.value_type if is_from(column.type, "pyarrow", "DictionaryType") else column.type
    if str(kind) in ("string", "large_string"):
        return arrow_strings(column.cast(kind))
    if str(kind).startswith(("int", "uint", "halffloat", "float", "double", "date", "timestamp")):
        column = column.cast(kind)  # a dictionary's own nulls count only after this
        if not (column.null_count and "int" in str(kind)):
            return column.to_numpy(zero_copy_only=False)
    return column if str(kind) == "time64[ns]" else column.to_pylist()


cdef object arrow_strings(object column):
    """A slice at a time, so that the new objects are still in the cache when they are looked at."""
    from itertools import chain, repeat
    from operator import methodcaller

    slices = map(column.slice, range(0, len(column), SLICE), repeat(SLICE))
    return chain.from_iterable(map(methodcaller("to_numpy", zero_copy_only=False), slices))


cdef object plain_id(object given):
    """Python's own value for a library's scalar, an int for a whole float, and None for what is missing."""
    if given is None or type(given) is tuple:
        return given
    if type(given) is float:
        return plain_float(given)
    given = plain_scalar(given)
    if is_missing(given):
        return None
    if is_from(given, "pandas", "Timestamp") and given.nanosecond:
        return given.to_numpy()  # the two are equal, but their hashes differ
    if is_from(given, "numpy", "generic"):
        given = plain_date(given) if given.dtype.kind in "Mm" else given.item()
    return plain_float(given) if type(given) is float else given


cdef object plain_float(object given):
    cdef double number = given
    if fabs(number) < EXACT_LIMIT and <int64_t>number == number:
        return <int64_t>number
    return given if number == number else None


cdef object plain_date(object given):
    """`item` gives a bare integer for nanoseconds, which would be another id."""
    for candidate in (given, given.astype(f"{given.dtype.kind}8[us]")):
        if candidate == given and not isinstance(candidate.item(), int):
            return candidate.item()
    return given


cdef Array read_ids(object source, str name, IdColumn rule):
    """As integers, if they come so, and otherwise as references."""
    cdef Array ids = read_arrow_strings(source) if rule == REPEATING else None
    if ids is not None and are_usual_ids(ids.distinct):
        return ids
    values = column_values(source, name, rule == UNORDERED)
    if is_from(values, "numpy", "ndarray"):
        kind = values.dtype.kind
        if kind == "i" or (kind == "u" and values.max(initial=0) < 1 << 63):
            return read_integers(values, name, OverflowError)
        if kind in "Mm":
            values = dates_as_ids(source, values)
        elif kind != "O" and not (kind == "f" and values.itemsize < 8):
            values = values.tolist()
    ids = new_references()
    for item in sized_for(ids, values):
        if not is_usual_id(item):
            item = checked_id(item, name, ids.count, rule)
        allow_interrupt(ids.count)
        append_reference(ids, <PyObject*>item)
    return ids


cdef bint are_usual_ids(Array ids) except -1:
    cdef int64_t index
    for index in range(ids.count):
        if not is_usual_id(object_at(ids, index)):
            return False
    return True


cdef object dates_as_ids(object source, object array):
    """The library's own objects keep their zone, but polars' lose their nanoseconds."""
    is_exact = (array.astype(f"{array.dtype.kind}8[us]") == array) | (array != array)
    return array if is_from(source, "numpy", "ndarray") or not is_exact.all() else plain_values(source)


cdef object checked_id(object given, str name, int64_t row, IdColumn rule):
    limit = EXACT_LIMIT if isinstance(given, float) else float_limit(given)
    given = plain_id(given)
    if given is None and rule != OPTIONAL:
        refuse_missing(name, row)
    if limit and given is not None and limit <= abs(given) < INFINITY:
        raise ValueError(
            f"{name}[{row}] is {given}, a float too large to tell one id from the next: "
            "read the column as integers that may be null, or as strings"
        )
    try:
        hash(given)
    except TypeError as error:
        raise TypeError(f"{name}[{row}] cannot be an id: {error}") from None
    return given


cdef object float_limit(object given):
    """Where a float of its width starts to skip integers. 0 for anything else."""
    if is_from(given, "pyarrow", "Scalar"):
        return {"halffloat": 2**11, "float": 2**24, "double": 2**53}.get(str(given.type), 0)
    return 2 << loaded("numpy", "finfo")(given.dtype).nmant if is_from(given, "numpy", "floating") else 0


cdef Array stored_ids(object listed):
    """From a pickle."""
    if type(listed) is not list:
        raise ValueError("its ids are not a list")
    cdef Array ids = new_references()
    for item in listed:
        item = as_id(item, "an id")
        append_reference(ids, <PyObject*>item)
    return ids


cdef object numpy_array(Array array, str dtype):
    import numpy

    copied = PyByteArray_FromStringAndSize(<char*>array.items, array.count * array.item_bytes)
    return numpy.frombuffer(copied, dtype)


cdef object id_array(Array ids):
    """From references, which it may use up."""
    cdef Array integers = new_integers(ids.count)
    cdef int64_t index
    for index in range(ids.count):
        if not read_int64(object_at(ids, index), &integers.items[index]):
            return object_array(ids)
    return numpy_array(integers, "int64")


cdef object object_array(Array references):
    """Trades them for the new array's Nones, since a visit to each object would be a cache miss."""
    import numpy

    array = numpy.empty(references.count, object)
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE | PyBUF_FORMAT)
    cdef PyObject** cells = <PyObject**>view.buf
    cdef Item* items = <Item*>references.items
    cdef int64_t index
    for index in range(references.count):
        cells[index], items[index].reference = items[index].reference, cells[index]
    PyBuffer_Release(&view)
    return array
