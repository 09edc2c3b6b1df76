"""Reading times and weights. An array with a fault is read again cell by cell, which words the refusal."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY, isfinite, isinf, isnan
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport (
    check_same_length,
    lazy_import,
    is_from,
    spelled,
    subscripted,
)
from herring._core.base.arrays cimport (
    Array,
    new_array,
    new_integers,
    new_item,
    pack_integers,
    unpack_integers,
)
from herring._core.base.gil cimport checkpoint, release_gil_to_scan, retake_gil
from herring._core.base.ordered cimport (
    DATE,
    FLOAT,
    FLOAT16,
    FLOAT32,
    INTEGER,
    Date,
    Ordered,
    ordered_date,
    date_of,
    float_in,
    ordered_integer,
    integer_of,
)
from herring._core.base.portable cimport bits_float, float_bits
from herring._core.columns.column cimport (
    PAIRED,
    SLICE,
    Column,
    borrow_words,
    check_row,
    is_column,
    narrow_form,
    numpy_array,
    open_column,
    plain_scalar,
    refuse_missing,
    whole,
    with_room,
)

# By Sort. Pickles hold these names.
cdef tuple TYPE_NAMES = ("unsettled", "no weights", "numbers", "dates", "naive dates", "zoned dates")


@cython.final
@cython.no_gc
cdef class Times:
    pass


cdef Times new_times(Array values, TimeType time_type):
    cdef Times times = Times.__new__(Times)
    times.values, times.type = values, time_type if values.count else UNTYPED
    return times


cdef inline TimeType date_type(object is_zoned) except *:
    return DATES if is_zoned is None else ZONED_DATES if is_zoned else NAIVE_DATES


cdef int convert_time(object given, Time* time, Use use, str name, int64_t row) except -1:
    if is_decimal_fraction(given):
        given = float(given)
    given, time.type = plain_scalar(given), NUMBERS
    if given is None or (type(given) is str and not given):
        refuse_missing(<object>TypeError if use in (UNION, ROLLBACK) else <object>ValueError, name, row)
    if PyIndex_Check(given) and not getattr(given, "ndim", 0):
        return convert_integer(PyNumber_Index(given), &time.value, use, name, row)
    if is_from(given, "datetime", "date") or is_from(given, "numpy", "datetime64"):
        name = subscripted(name, row)
        microseconds, nanoseconds, is_zoned = lazy_import("columns.dates").split_date(given, name)
        time[0] = Time(ordered_date(microseconds, nanoseconds), date_type(is_zoned))
        return 0
    if not (type(given) is float or narrow_form(given) or is_other_float(given)):
        kind = type(given).__name__
        raise TypeError(f"{subscripted(name, row)} must be one int, float or date, not {kind}: convert it")
    time.value = Ordered(float(given), 0, narrow_form(given) if use <= UNION else FLOAT)
    if isnan(time.value.nearest):
        refuse_missing(ValueError, name, row)
    if use <= UNION and isinf(time.value.nearest):
        raise ValueError(f"{subscripted(name, row)} is {given}, but must be finite")
    return 0


cdef bint is_decimal_fraction(object given) except -1:
    """A database's score is a float even where it is 1.00."""
    return is_from(given, "decimal", "Decimal") and given.is_finite() and given.as_tuple().exponent < 0


cdef bint is_other_float(object given) except -1:
    """One that a float would round is not taken, unless it is a Decimal."""
    from numbers import Rational, Real

    if not isinstance(given, Real) or isinstance(given, Rational) or is_from(given, "numpy", "timedelta64"):
        return is_from(given, "decimal", "Decimal")
    return float(given) == given


cdef int convert_integer(object time, Ordered* value, Use use, str name, int64_t row) except -1:
    cdef int overflow = 0
    value[0] = ordered_integer(PyLong_AsLongLongAndOverflow(time, &overflow))
    if not overflow:
        return 0
    if use != THRESHOLD:
        raise OverflowError(f"{subscripted(name, row)} is {spelled(time)}, which does not fit in 64 bits")
    try:
        nearest = float(time)
    except OverflowError:
        nearest = overflow * INFINITY
    # No stored integer lies between the two, so the residual's sign is enough.
    value[0] = Ordered(nearest, (time > <object>nearest) - (time < <object>nearest), FLOAT)
    return 0


cdef Times read_times(Column column, Use use):
    if column is None:
        return None
    cdef Times times = from_array(column)
    if times is not None:
        return times
    times = new_times(with_room(new_array(0, sizeof(Ordered)), column), UNTYPED)
    cdef Time time
    for cell in column.source:
        check_row(column, times.values.count)
        as_time(cell, &time, use, column.name, times.values.count)
        if time.type != times.type and isfinite(time.value.nearest):
            if merge_types(&times.type, time.type, column.name, times.values.count):
                times.row = times.values.count
        (<Ordered*>new_item(times.values))[0] = time.value
    if times.values.count and times.type == UNTYPED:  # all are infinite
        times.type = NUMBERS
    whole(times.values, column)
    return times


cdef Times from_array(Column column):
    """None unless the column is an array in which every cell is a time."""
    cdef bint holds_floats = column.kind == c"f" and column.array.itemsize <= 8
    if not (holds_floats or column.kind in b"bM" or column.holds_integers()):
        return None
    cdef Array values = new_array(column.length, sizeof(Ordered))
    cdef int64_t start
    for start in range(0, values.count, SLICE):
        part = column.array[start:start + SLICE]
        if not from_slice(part, ordered_at(values, start), values.count - start):
            return None
        PyErr_CheckSignals()
    return new_times(values, date_type(column.source.is_zoned) if column.kind == c"M" else NUMBERS)


cdef bint from_slice(object array, Ordered* values, int64_t room) except -1:
    cdef int form = INTEGER
    cdef Array extras = None
    if array.dtype.kind == "f":
        form = {2: FLOAT16, 4: FLOAT32, 8: FLOAT}[array.itemsize]
    elif array.dtype.kind == "M":
        array, nanoseconds, is_held = lazy_import("columns.dates").split_dates(array)
        if not is_held.all():
            return False
        extras, form = borrow_words(nanoseconds, "int64"), DATE
    cdef Array words = borrow_words(array, "int64" if form in (INTEGER, DATE) else "float64")
    if words.count != min(room, SLICE):
        return False
    return from_words(words, NULL if extras is None else extras.items, form, values)


cdef bint from_words(Array words, const int64_t* nanoseconds, int form, Ordered* values) noexcept nogil:
    """False if one is not finite."""
    cdef PyThreadState* released = release_gil_to_scan(words.count)
    cdef bint are_finite = True
    cdef int64_t row
    for row in range(words.count):
        values[row] = joined(words.items[row], nanoseconds[row] if form == DATE else form, form == DATE)
        are_finite &= isfinite(values[row].nearest) != 0
    retake_gil(released)
    return are_finite


cdef Column open_thresholds(object given):
    """None if it is one threshold for all the rows."""
    return open_column(given, "at", PAIRED) if is_column(given) else None


cdef Times read_thresholds(object given, Column at):
    if at is not None:
        return read_times(at, THRESHOLD)
    cdef Time time = as_threshold(given)
    cdef Times times = new_times(new_array(1, sizeof(Ordered)), time.type)
    ordered_at(times.values, 0)[0], times.row = time.value, -1
    return times


cdef int merge_types(TimeType* held, TimeType given, str name, int64_t row) except -1:
    """The first fixes the type. NumPy's dates leave the zone to the first that says. True if it changes."""
    if held[0] == UNTYPED or (held[0] == DATES and given > DATES):
        held[0] = given
        return True
    if held[0] == given or given == UNTYPED or (given == DATES and held[0] > DATES):
        return False
    problem = "must be given" if given == UNWEIGHTED else f"cannot be {TYPE_NAMES[<int>given]}"
    remedy = "give all of them one type"
    if UNWEIGHTED in (held[0], given):
        remedy = "leave it out" if held[0] == UNWEIGHTED else "give one every time"
    elif min(held[0], given) > DATES:
        remedy = "give both a time zone, or neither, or use a numpy.datetime64"
    cause = f"the {'edges have' if held[0] == UNWEIGHTED else 'earlier ones are'} {TYPE_NAMES[<int>held[0]]}"
    raise TypeError(f"{subscripted(name, row)} {problem}, since {cause}: {remedy}")


cdef int check_other_type(TimeType held, Time time, str name, int64_t row) except -1:
    """The infinities lie beyond dates too."""
    return 0 if held >= DATES and isinf(time.value.nearest) else merge_types(&held, time.type, name, row)


cdef object ordered_object(Ordered value):
    if value.form != DATE:
        return <object>integer_of(value) if value.form == INTEGER else <object>float_in(value)
    import numpy

    cdef Date date = date_of(value)
    if date.nanoseconds:
        return numpy.datetime64(<object>date.microseconds * 1000 + date.nanoseconds, "ns")
    return numpy.datetime64(date.microseconds, "us")


cdef inline Ordered joined(int64_t word, int64_t extra, bint is_date) noexcept nogil:
    """Undoes `split`."""
    if is_date:
        return ordered_date(word, extra)
    return ordered_integer(word) if extra == INTEGER else Ordered(bits_float(word), 0, extra)


cdef tuple split(Array values):
    """Microseconds and nanoseconds; or each number's 64 bits, and its form."""
    cdef Array words = new_integers(values.count), extras = new_integers(values.count)
    cdef int64_t row
    cdef Ordered value
    for row in range(values.count):
        value = ordered_at(values, row)[0]
        if value.form == DATE:
            words.items[row], extras.items[row] = date_of(value).microseconds, date_of(value).nanoseconds
        else:
            words.items[row] = integer_of(value) if value.form == INTEGER else float_bits(float_in(value))
            extras.items[row] = value.form
        checkpoint(row)
    return words, extras


cdef object ordered_array(Array values, TimeType time_type):
    """Integers among floats become floats, or objects if a float would round one."""
    import numpy

    words, extras = split(values)
    words, extras = numpy_array(words, "int64"), numpy_array(extras, "int64")
    if time_type >= DATES:
        return lazy_import("columns.dates").join_dates(words, extras)
    are_integers, floats = extras == INTEGER, words.view("float64")
    if are_integers.all() and (values.count or time_type == UNWEIGHTED):
        return words
    if are_integers.any():
        for value in (<Ordered*>values.items)[:values.count]:
            if value.residual:
                return numpy.where(are_integers, words.astype(object), floats.astype(object))
        floats[are_integers] = words[are_integers]
    PyErr_CheckSignals()
    is_narrow = values.count and extras[0] in (FLOAT16, FLOAT32) and (extras == extras[0]).all()
    return floats.astype("float32" if extras[0] == FLOAT32 else "float16") if is_narrow else floats


cdef tuple pack_times(Array values, TimeType time_type):
    words, extras = split(values)
    return TYPE_NAMES[<int>time_type], pack_integers(words, 8), pack_integers(extras, 2)


cdef Times unpack_times(object packed):
    name, packed_words, packed_extras = packed
    cdef TimeType time_type = <TimeType><int>TYPE_NAMES.index(name)
    cdef Array words = unpack_integers(packed_words, 8), extras = unpack_integers(packed_extras, 2)
    cdef Times times = new_times(new_array(words.count, sizeof(Ordered)), time_type)
    cdef int64_t row
    check_same_length("its times", words.count, "their parts", extras.count)
    for row in range(words.count):
        if not is_sound(time_type, words.items[row], extras.items[row]):
            raise ValueError(f"its time or weight {row} is not one of {name}")
        checkpoint(row)
        ordered_at(times.values, row)[0] = joined(words.items[row], extras.items[row], time_type >= DATES)
    times.type = time_type  # it outlasts a graph's edges
    return times


cdef bint is_sound(TimeType time_type, int64_t word, int64_t extra) noexcept:
    if time_type >= DATES:
        return 0 <= extra < 1000 and -(<int64_t>1 << 58) < word < <int64_t>1 << 58
    if time_type != NUMBERS or not 0 <= extra < DATE:
        return time_type == UNWEIGHTED and word == 0 and extra == INTEGER
    cdef Ordered value = joined(word, extra, False)
    return isfinite(value.nearest) and float_in(value) == value.nearest
