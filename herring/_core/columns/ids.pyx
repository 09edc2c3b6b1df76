"""Reading ids."""

from cpython.float cimport PyFloat_AsDouble
from cpython.object cimport PyObject
from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY, fabs, isnan
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport lazy_import, is_from, subscripted
from herring._core.base.arrays cimport Array, append_reference, new_references
from herring._core.base.gil cimport checkpoint, release_gil_to_scan, retake_gil
from herring._core.base.ordered cimport FLOAT, FLOAT32
from herring._core.base.portable cimport EXACT_LIMIT, bits_float
from herring._core.columns.column cimport (
    OPTIONAL,
    Column,
    borrow_words,
    check_row,
    copy_words,
    narrow_form,
    plain_scalar,
    refuse_missing,
    whole,
    with_room,
)


cdef extern from "Python.h":
    int Py_EnterRecursiveCall(const char* where) except *  # its error is any number but 0
    void Py_LeaveRecursiveCall()


missing_id = object()


cdef object plain_id(object given, str name, int64_t row, object stored):
    """`missing_id` if it is missing."""
    if is_usual_id(given) or (stored is not None and given in stored):
        return given
    if type(given) is not tuple and type(given) is not bytes:
        given = plain_scalar(given)
    if isinstance(given, tuple):
        return plain_tuple(given, name, row)
    if given is None or (isinstance(given, (str, bytes)) and not given):
        return missing_id
    if type(given) is float or narrow_form(given):
        return plain_float(given, name, row)
    if type(given) is int or type(given) is str or type(given) is bytes:
        return given
    if not is_temporal(given):
        is_whole = is_from(given, "decimal", "Decimal") and given.as_tuple().exponent == 0
        return int(given) if is_whole else given
    own = lazy_import("columns.dates").date_id(given)
    if own is None:
        raise ValueError(
            f"{subscripted(name, row)} is {given}, which Python's dates, times and durations cannot hold: "
            "round such ids to microseconds, or give them as integers"
        )
    return own


cdef bint is_temporal(object given) except -1:
    return (
        is_from(given, "datetime", "date")
        or is_from(given, "datetime", "timedelta")
        or is_from(given, "numpy", "datetime64")
        or is_from(given, "numpy", "timedelta64")
    )


cdef inline bint is_exact_integer(double number) noexcept nogil:
    return fabs(number) < EXACT_LIMIT and <int64_t>number == number


cdef object plain_float(object given, str name, int64_t row):
    """A whole one is an int, since an empty cell can turn a column of integers into floats."""
    cdef double number = PyFloat_AsDouble(given)
    cdef int form = narrow_form(given)
    if (EXACT_LIMIT if form == FLOAT else 1 << 24 if form == FLOAT32 else 1 << 11) <= fabs(number) < INFINITY:
        raise ValueError(
            f"{subscripted(name, row)} has {number}, a float too large to tell one id from the next: "
            "read such ids as integers that may be null, or as strings"
        )
    if is_exact_integer(number):
        return <int64_t>number
    return missing_id if isnan(number) else given if type(given) is float else number


cdef object plain_tuple(object given, str name, int64_t row):
    for part in tuple.__iter__(given) if type(given) is not tuple else given:
        if not is_usual_id(part):
            break
    else:
        return given
    cdef list parts = []
    cdef bint is_changed = False
    Py_EnterRecursiveCall(" in an id")
    try:
        for part in tuple.__iter__(given):
            plain = plain_id(part, name, row, None)
            if plain is missing_id:
                return missing_id
            parts.append(plain)
            is_changed |= plain is not part
    finally:
        Py_LeaveRecursiveCall()
    if not is_changed:
        return given
    return given._make(parts) if hasattr(given, "_make") else tuple(parts)


cdef object checked_id(object given, str name, int64_t row, object stored):
    given = plain_id(given, name, row, stored)
    if given is missing_id:
        refuse_missing(ValueError, name, row)
    return given


def label(given, str name, int64_t row):
    return checked_id(given, name, row, None)


cdef Array read_ids(Column column, object stored):
    cdef Array ids
    if isinstance(column.source, (bytes, bytearray)):
        raise TypeError(f"{column.name} must be a column, such as a list or an array, not one bytes")
    if column.kind in b"iu":
        dtype = "int64" if column.kind == c"i" else "uint64"
        ids = borrow_words(column.array, dtype) if column.may_lend else copy_words(column.array, dtype)
        ids.is_unsigned = column.kind == c"u"
        return whole(ids, column)
    if column.text is not None and stored is None:
        return read_text((column,))[0]
    if column.kind == c"f" and column.array.itemsize == 8:
        ids = whole(copy_words(column.array, "float64"), column)
        if turn_to_integers(ids):
            return ids
    ids = with_room(new_references(), column)
    for cell in column.source:
        check_row(column, ids.count)
        if not is_usual_id(cell):
            cell = plain_id(cell, column.name, ids.count, stored)
            if cell is missing_id and column.rule != OPTIONAL:
                refuse_missing(ValueError, column.name, ids.count)
        append_reference(ids, <PyObject*>cell)
    return whole(ids, column)


cdef tuple agreed_fields(tuple known, tuple fields, str name):
    """An id is a tuple, so the same fields in another order would make two ids of one record."""
    if known is not None and fields is not None and known != fields and sorted(known) == sorted(fields):
        raise ValueError(f"{name} has the fields {fields}, but other ids have {known}: put them in one order")
    return known or fields


cdef bint turn_to_integers(Array floats) except -1 nogil:
    """False, with the array spoiled, unless `plain_float` would do that to every one."""
    cdef PyThreadState* released = release_gil_to_scan(floats.count)
    cdef int64_t row
    try:
        for row in range(floats.count):
            number = bits_float(floats.items[row])
            if not is_exact_integer(number):
                return False
            floats.items[row] = <int64_t>number
            checkpoint(row)
    finally:
        retake_gil(released)
    return True


cdef tuple read_id_pair(Column first, Column second, object stored):
    if second is not None and first.text is not None and second.text is not None and stored is None:
        return read_text((first, second))
    return read_ids(first, stored), None if second is None else read_ids(second, stored)


cdef tuple read_text(tuple columns):
    """They are numbered together, so that a string in both becomes one object."""
    cdef Column column
    cdef Array ids
    cdef list numbered = []
    table = lazy_import("columns.text").StringTable(missing_id)
    for column in columns:
        ids, first_missing = table.number(column.text, column.length)
        if first_missing >= 0 and column.rule != OPTIONAL:
            refuse_missing(ValueError, column.name, first_missing)
        numbered.append(whole(ids, column))
    table.make_strings()
    return tuple(numbered)
