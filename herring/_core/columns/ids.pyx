"""Reading ids."""

cimport cython
from cpython.float cimport PyFloat_AsDouble
from cpython.object cimport Py_TYPE, PyObject
from cpython.pystate cimport PyThreadState
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from libc.math cimport INFINITY, fabs, isnan
from libc.stdint cimport int64_t
from libc.string cimport strcmp

from herring._core.base.arguments cimport Py_EnterRecursiveCall, Py_LeaveRecursiveCall
from herring._core.base.arguments cimport is_from, lazy_import, subscripted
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
    is_python_class,
    narrow_form,
    plain_scalar,
    refuse_missing,
    whole,
    with_room,
)


missing_id = object()


@cython.final
@cython.freelist(4)
@cython.no_gc
cdef class Record:
    def __repr__(self):
        return repr(self.parts)


cdef object plain_id(object given, str name, int64_t row, object stored):
    """`missing_id` if it is missing."""
    if is_usual_id(given) or is_uuid(<PyObject*>given) or (stored is not None and given in stored):
        return given
    if not isinstance(given, tuple) and type(given) is not bytes:
        given = plain_scalar(given)
    if isinstance(given, tuple):
        names = None if type(given) is tuple else getattr(given, "_fields", None)
        return plain_tuple(given, names if type(names) is tuple else None, name, row)
    if isinstance(given, dict) and given.__hash__ is None:
        return plain_dict(given, name, row)
    if isinstance(given, (bytearray, memoryview)):
        given = bytes(given)
    if given is None or (isinstance(given, (str, bytes)) and not given):
        return missing_id
    if type(given) is float or narrow_form(given):
        return plain_float(given, name, row)
    if uuid_class == NULL and strcmp(Py_TYPE(given).tp_name, b"UUID") == 0:
        note_uuid_class()
    if is_python_class(given) or not is_temporal(given):
        return given
    own = lazy_import("columns.dates").date_id(given)
    if own is None:
        raise ValueError(
            f"{subscripted(name, row)} is {given}, which Python's dates, times and durations cannot hold: "
            "round such ids to microseconds, or give them as integers"
        )
    return own


cdef int note_uuid_class() except -1:
    """The reference is never released, so no other class can get that address."""
    global uuid_class
    from uuid import UUID

    Py_INCREF(UUID)
    uuid_class = <void*>UUID
    return 0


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


cdef object plain_tuple(object given, tuple names, str name, int64_t row):
    """`names` may be None."""
    if has_usual_parts(given):
        return given if names is None else new_record(given, (names,))
    cdef list parts = [], inner = []
    cdef bint is_changed = False
    Py_EnterRecursiveCall(" in an id")
    try:
        for part in tuple.__iter__(given):
            plain = plain_id(part, name, row, None)
            if plain is missing_id:
                return missing_id
            parts.append(without_names(plain))
            inner.append((<Record>plain).fields if type(plain) is Record else ())
            is_changed |= plain is not part
    finally:
        Py_LeaveRecursiveCall()
    if is_changed:
        given = given._make(parts) if hasattr(given, "_make") else tuple(parts)
    if names is None and not any(inner):
        return given
    return new_record(given, nested_fields(names or range(len(parts)), inner))


cdef object plain_dict(object given, str name, int64_t row):
    plain = plain_tuple(tuple(given.values()), tuple(map(str, given)), name, row)
    if plain is not missing_id:
        (<Record>plain).was_dict = True
    return plain


cdef Record new_record(object parts, tuple fields):
    cdef Record record = Record.__new__(Record)
    record.parts, record.fields = parts, fields
    return record


cdef bint has_usual_parts(object given) noexcept:
    cdef Py_ssize_t index
    for index in range(PyTuple_GET_SIZE(given)):
        if not is_usual_id(<object>PyTuple_GET_ITEM(given, index)):
            return False
    return True


def nested_fields(names, inner):
    """The fields of a struct with those names, whose parts have the fields `inner`."""
    fields = [tuple(map(str, names))]
    for outer, part in zip(fields[0], inner):
        for part_names in part:
            fields.append(tuple(map(f"{outer}.".__add__, part_names)))
    return tuple(fields)


cdef object checked_id(object given, str name, int64_t row, object stored):
    given = plain_id(given, name, row, stored)
    if given is missing_id:
        refuse_missing(ValueError, name, row)
    return given


cdef Array read_ids(Column column, object stored):
    cdef Array ids
    if isinstance(column.source, (bytes, bytearray)):
        raise TypeError(f"{column.name} must be a column, such as a list or an array, not one bytes")
    if column.kind in b"iu":
        dtype = "int64" if column.kind == c"i" else "uint64"
        ids = borrow_words(column.array, dtype) if column.may_lend else copy_words(column.array, dtype)
        ids.is_unsigned = column.kind == c"u"
        return whole(ids, column)
    if column.encoding is not None and stored is None and (numbered := read_distinct((column,))):
        return numbered[0]
    if column.kind == c"f" and column.array.itemsize == 8:
        ids = whole(copy_words(column.array, "float64"), column)
        if turn_to_integers(ids):
            return ids
    ids = with_room(new_references(), column)
    for cell in column.source:
        check_row(column, ids.count)
        if not is_usual_id(cell):
            cell = plain_id(cell, column.name, ids.count, stored)
            if cell is missing_id and column.rule < OPTIONAL:
                refuse_missing(ValueError, column.name, ids.count)
            if type(cell) is Record:
                cell = parts_in(column, cell, ids.count)
        append_reference(ids, <PyObject*>cell)
    return whole(ids, column)


cdef object parts_in(Column column, Record record, int64_t row):
    """Dicts with other names are no struct, and their tuples could make one id of two records."""
    if column.fields and record.was_dict and column.fields[0] != record.fields[0]:
        raise ValueError(
            f"{column.name}[{row}] has the fields {record.fields[0]}, but an earlier row has "
            f"{column.fields[0]}: give every row the same fields, in one order"
        )
    column.fields = agreed_fields(column.fields or (), record.fields, column.name)
    return record.parts


cdef tuple agreed_fields(tuple known, tuple fields, str name):
    """An id is a tuple, so the same fields in another order would make two ids of one record."""
    for names in fields:
        if names in known:
            continue
        for others in known:
            if sorted(others) == sorted(names):
                raise ValueError(
                    f"{name} has the fields {names}, but other ids have {others}: put them in one order"
                )
        known += (names,)
    return known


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
    cdef tuple pair = None
    if second is not None and first.encoding is not None and stored is None:
        pair = read_distinct((first, second)) if first.encoding == second.encoding else None
    if pair is None:
        pair = read_ids(first, stored), None if second is None else read_ids(second, stored)
    if first.indexes_beside or (second is not None and second.indexes_beside):
        lazy_import("columns.indexes").check_indexes(first, second, *pair)
    return pair


cdef tuple read_distinct(tuple columns):
    """Together, so that an id in both becomes one object. None if a cell must be refused by its value."""
    cdef Column column = columns[0]
    cdef Array ids
    cdef list numbered = []
    if column.encoding == "uuid" and uuid_class == NULL:
        note_uuid_class()
    table = lazy_import("columns.distinct").CellTable(column.encoding, missing_id)
    for column in columns:
        ids, first_missing = table.number(column)
        if first_missing >= 0 and column.rule < OPTIONAL:
            refuse_missing(ValueError, column.name, first_missing)
        numbered.append(whole(ids, column))
    return tuple(numbered) if table.make_ids() else None
