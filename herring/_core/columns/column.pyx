"""Opening and aligning columns. Lists, tuples, ranges and iterators do not load NumPy."""

import sys
from _collections_abc import Mapping

cimport cython
from cpython.buffer cimport (
    PyBUF_FORMAT,
    PyBUF_RECORDS_RO,
    PyBUF_WRITABLE,
    PyBuffer_Release,
    PyObject_CheckBuffer,
    PyObject_GetBuffer,
)
from cpython.exc cimport PyErr_CheckSignals
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.number cimport PyNumber_Index
from cpython.object cimport Py_TYPE, PyObject, PyTypeObject
from cpython.pystate cimport PyThreadState
from cpython.unicode cimport PyUnicode_FromObject
from libc.math cimport NAN
from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport strchr, strcmp, strncmp

from herring._core.base.arguments cimport allow_interrupt, check_size, lazy_import, is_from, subscripted
from herring._core.base.arrays cimport (
    Array,
    Item,
    append_integer,
    append_reference,
    new_integers,
    new_references,
    object_at,
)
from herring._core.base.gil cimport checkpoint, release_gil_to_scan, retake_gil
from herring._core.base.memory cimport copy_array
from herring._core.base.ordered cimport FLOAT, FLOAT16, FLOAT32
from herring._core.base.portable cimport LOOKAHEAD, prefetch

cdef enum:
    # Python is slow to make an integer of very many.
    MOST_DIGITS = 100


@cython.final
@cython.freelist(8)
@cython.no_gc
cdef class Column:
    cdef bint holds_integers(self) except -1:
        return self.kind == c"i" or (self.kind == c"u" and int(self.array.max(initial=0)) < 1 << 63)

    cdef int refuse_length(self) except -1:
        raise ValueError(f"{self.name} changed its length while it was read")


cdef Column open_column(object source, str name, Rule rule):
    cdef Column column = Column.__new__(Column)
    column.name, column.rule, column.source = name, rule, source
    if type(source) is list or type(source) is tuple:
        column.length = len(source)
        return column
    if strcmp(Py_TYPE(source).tp_name, b"numpy.ndarray") == 0 and source.ndim == 1:
        column.length, column.array, column.kind = len(source), source, ord(source.dtype.kind)
        check_size(column.length)
        if column.kind in b"iu":  # the commonest column needs nothing more
            return column
    check_is_column(source, name, rule)
    column.length = len(source) if hasattr(type(source), "__len__") and getattr(source, "ndim", 1) else -1
    check_size(column.length)
    if is_array(source):
        tables = lazy_import("columns.tables")
        column.source = plain = tables.plain_column(source, name, rule >= OPTIONAL)
        column.length, column.encoding, column.fields = len(plain), plain.encoding, plain.fields
        column.index = tables.labelled_index(source)
        check_size(column.length)
        if plain.missing is None and plain.values is not None:
            column.array, column.kind = plain.values, ord(plain.values.dtype.kind)
    return column


cdef bint is_array(object source) except -1:
    if isinstance(source, (bytes, bytearray)):
        return False
    return PyObject_CheckBuffer(source) or hasattr(type(source), "__array__")


cdef bint is_column(object given) except -1:
    """For an argument that may also be one value."""
    if given is None or isinstance(given, (int, float, str)) or getattr(given, "ndim", 1) == 0:
        return False
    kind = type(given)
    if hasattr(kind, "__iter__") or hasattr(kind, "__len__") or hasattr(kind, "columns"):
        return True
    return is_array(given) and not hasattr(kind, "__float__")


cdef int check_is_column(object source, str name, Rule rule) except -1:
    kind = type(source)
    if hasattr(kind, "columns") and getattr(source, "ndim", 2) != 1:
        step = ".collect()" if hasattr(kind, "collect") else ""
        example = f"table{'.fetchnumpy()' if hasattr(kind, 'fetchnumpy') else step}['id']"
        raise TypeError(f"{name} must be one column, not a whole {kind.__name__}: pass one, as {example}")
    if isinstance(source, Mapping):
        raise TypeError(f"{name} must be a column, not a {kind.__name__}: pass its keys() or its values()")
    if isinstance(source, (set, frozenset)) and rule != UNPAIRED:
        raise TypeError(f"{name} is read by position, so it cannot be a {kind.__name__}: pass a list")
    is_iterable = hasattr(kind, "__iter__") or hasattr(kind, "__getitem__") or is_array(source)
    if not is_iterable or isinstance(source, str):
        raise TypeError(f"{name} must be a column, such as a list or an array, not one {kind.__name__}")
    return 0


cdef int align_all(tuple given) except -1:
    cdef Column column, first = given[0]
    cdef list columns = [], unsized = []
    cdef int64_t shortest = INT32_MAX
    for column in given:
        if column is not None:
            columns.append(column)
            if column.length < 0:
                unsized.append(column)
            else:
                shortest = min(shortest, column.length)
    cdef int64_t rows = draw_in_step(unsized, shortest)
    for column in columns:
        if column.length != first.length:
            raise ValueError(
                f"{first.name} and {column.name} must have the same length, "
                f"but have {rows_of(first, unsized, rows)} and {rows_of(column, unsized, rows)} items"
            )
        note_indexes(column, columns)
    return check_size(first.length)


cdef int note_indexes(Column column, list columns) except -1:
    """Series that have the same index came from one table, so their rows belong together."""
    cdef Column other
    column.indexes_beside = []
    for other in columns:
        if other.index is not None and other is not column:
            if column.index is None or not column.index.equals(other.index):
                column.indexes_beside.append((other.name, other.index))
    return 0


cdef int64_t draw_in_step(list unsized, int64_t most) except -1:
    """Makes lists of iterators, of which any may be endless. Returns how many rows all the columns have."""
    cdef Column column
    cdef list iterators = []
    cdef int64_t index, row = 0
    for column in unsized:
        iterators.append(iter(column.source))
        column.source, column.length = [], 0
    while iterators and row <= most:
        for index in range(len(iterators)):
            column = unsized[index]
            cell = next(iterators[index], unsized)
            if cell is unsized:
                most = row
            else:
                (<list>column.source).append(cell)
                column.length += 1
        allow_interrupt(row)
        row += 1
    return most


cdef str rows_of(Column column, list unsized, int64_t rows):
    return f"over {rows}" if column.length > rows and column in unsized else str(column.length)


def listed(source, str name, int64_t count=-1):
    """The cells of a column, which must have a row for each of `count` nodes if that is given."""
    cdef Column column = open_column(source, name, UNPAIRED if count < 0 else OPTIONAL)
    align(column, None if count < 0 else open_column(range(count), "the nodes", PAIRED), None)
    return column.source


cdef Array words_in(object array, str dtype):
    """Its own memory, if that is a row of such words; or else None."""
    cdef const char* letters = b"lq" if dtype == "int64" else b"LQ" if dtype == "uint64" else b"d"
    cdef Array words = new_integers(0)
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO)
    if view.ndim == 1 and view.itemsize == view.strides[0] == 8 and <size_t>view.buf % 8 == 0:
        if strchr(letters, view.format[0]):
            words.lender, words.items, words.count = array, <int64_t*>view.buf, view.shape[0]
    PyBuffer_Release(&view)
    return None if words.lender is None else words


cdef void copy_all(Array target, Array source) noexcept nogil:
    cdef PyThreadState* released = release_gil_to_scan(source.count)
    copy_array(target.items, source.items, source.count, sizeof(int64_t))
    retake_gil(released)


cdef Array copy_words(object array, str dtype):
    cdef Array own = words_in(array, dtype), words = new_integers(len(array) if own is None else own.count)
    cdef int64_t start
    if own is not None:
        copy_all(words, own)
        return words
    target = numpy_array(words, dtype)
    for start in range(0, words.count, SLICE):
        target[start:start + SLICE] = array[start:start + SLICE]
        PyErr_CheckSignals()
    return words


cdef Array borrow_words(object array, str dtype):
    """As `copy_words`, but without a copy if they lie in a row already."""
    cdef Array own = words_in(array, dtype)
    return copy_words(array, dtype) if own is None else own


cdef object plain_scalar(object given):
    """Python's own value for a library's scalar, and None for a null. Dates and narrow floats stay."""
    kind = type(given)
    if kind is int or kind is float or kind is str or kind is bool or given is None:
        return given
    if isinstance(given, float):
        return PyFloat_AS_DOUBLE(given)
    cdef const char* name = Py_TYPE(given).tp_name
    if strncmp(name, b"numpy.int", 9) == 0 or strncmp(name, b"numpy.uint", 10) == 0:
        return PyNumber_Index(given)
    if strcmp(name, b"numpy.str_") == 0:
        return PyUnicode_FromObject(given)
    if narrow_form(given):
        return given if given == given else NAN
    if is_python_class(given) and not hasattr(given, "__array__"):
        return given
    if is_from(given, "decimal", "Decimal"):
        return plain_decimal(given)
    # Every table library loads NumPy before it makes a scalar of its own.
    return lazy_import("columns.tables").plain_scalar(given) if "numpy" in sys.modules else given


def plain_cells(cells):
    """A list of Python's own values, with None for those that are missing."""
    cdef list plain = []
    for cell in cells:
        cell = plain_scalar(cell)
        plain.append(None if is_missing(cell) else cell)
        allow_interrupt(len(plain))
    return plain


cdef object plain_decimal(object given):
    """One without a fraction is how databases give a wide integer, such as a sum."""
    if given.is_nan():
        return None
    is_whole = given.is_finite() and given.adjusted() < MOST_DIGITS and given == given.to_integral_value()
    return int(given) if is_whole else given


cdef bint is_python_class(object given) noexcept:
    """Whether its class rests on no library's compiled class. Only those have dotted names."""
    cdef PyTypeObject* kind = Py_TYPE(given)
    while kind != NULL and strchr(kind.tp_name, c".") == NULL:
        kind = kind.tp_base
    return kind == NULL


cdef int narrow_form(object given) except -1:
    if strcmp(Py_TYPE(given).tp_name, b"numpy.float32") == 0:
        return FLOAT32
    return FLOAT16 if strcmp(Py_TYPE(given).tp_name, b"numpy.float16") == 0 else FLOAT


cdef int refuse_missing(object error, str name, int64_t row) except -1:
    remedy = "give a value" if row < 0 else "drop such rows, or fill them in"
    raise error(f"{subscripted(name, row)} is missing: {remedy}")


cdef object numpy_array(Array array, str dtype):
    import numpy

    return numpy.frombuffer(array, dtype)


cdef object id_array(Array ids):
    """References are traded for the new array's Nones, since a visit to each would be a cache miss."""
    import numpy

    if not ids.holds_references:
        return numpy_array(ids, "uint64" if ids.is_unsigned else "int64")
    array = numpy.empty(ids.count, object)
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE | PyBUF_FORMAT)
    cdef PyObject** cells = <PyObject**>view.buf
    cdef Item* items = <Item*>ids.items
    cdef int64_t index
    try:
        for index in range(ids.count):
            cells[index], items[index].reference = items[index].reference, cells[index]
            checkpoint(index)
    finally:
        PyBuffer_Release(&view)
    return array


cdef object ids_at(Array ids, Array places):
    cdef Array found = new_references() if ids.holds_references else new_integers(0)
    cdef Item* items = <Item*>ids.items
    cdef int64_t row
    found.reserve(places.count)
    found.is_unsigned = ids.is_unsigned
    for row in range(places.count):
        if row + 2 * LOOKAHEAD < places.count:
            prefetch(items + places.items[row + 2 * LOOKAHEAD])
            if ids.holds_references:
                prefetch(items[places.items[row + LOOKAHEAD]].reference)
        if ids.holds_references:
            append_reference(found, items[places.items[row]].reference)
        else:
            append_integer(found, items[places.items[row]].integer)
        checkpoint(row)
    return id_array(found)


cdef list grouped(Array labels, Array names):
    """The places, or their `names`, in one list for each label, which is the first of its places."""
    cdef int64_t place
    cdef list groups = []
    for place in range(labels.count):
        name = place if names is None else object_at(names, place)
        if labels.items[place] == place:
            labels.items[place] = len(groups)  # the later members look their group up here
            groups.append([name])
        else:
            groups[labels.items[labels.items[place]]].append(name)
        checkpoint(place)
    return groups
