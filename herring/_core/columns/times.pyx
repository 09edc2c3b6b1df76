"""Reading times and weights. An array with a fault is read again cell by cell, which words the refusal."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.math cimport INFINITY, isfinite, isinf, isnan
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport (
    allow_interrupt,
    check_same_length,
    cold_module,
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
from herring._core.base.moments cimport (
    DATE,
    FLOAT,
    FLOAT16,
    FLOAT32,
    INTEGER,
    Date,
    Moment,
    date_moment,
    date_of,
    float_in,
    integer_moment,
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
cdef tuple SORT_NAMES = ("unsettled", "no weights", "numbers", "dates", "naive dates", "zoned dates")


@cython.final
@cython.no_gc
cdef class Times:
    pass


cdef Times new_times(Array moments, Sort sort):
    cdef Times times = Times.__new__(Times)
    times.moments, times.sort = moments, sort if moments.count else UNSETTLED
    return times


cdef inline Sort date_sort(object is_zoned) except *:
    return DATES if is_zoned is None else ZONED_DATES if is_zoned else NAIVE_DATES


cdef int convert_time(object given, Time* time, Use use, str name, int64_t row) except -1:
    given, time.sort = plain_scalar(given), NUMBERS
    if given is None or (type(given) is str and not given):
        refuse_missing(<object>TypeError if use in (UNION, ROLLBACK) else <object>ValueError, name, row)
    if PyIndex_Check(given) and not getattr(given, "ndim", 0):
        return convert_integer(PyNumber_Index(given), &time.moment, use, name, row)
    if is_from(given, "datetime", "date") or is_from(given, "numpy", "datetime64"):
        name = subscripted(name, row)
        microseconds, nanoseconds, is_zoned = cold_module("columns.dates").split_date(given, name)
        time[0] = Time(date_moment(microseconds, nanoseconds), date_sort(is_zoned))
        return 0
    if not (type(given) is float or narrow_form(given) or is_other_float(given)):
        kind = type(given).__name__
        raise TypeError(f"{subscripted(name, row)} must be one int, float or date, not {kind}: convert it")
    time.moment = Moment(float(given), 0, narrow_form(given) if use <= UNION else FLOAT)
    if isnan(time.moment.nearest):
        refuse_missing(ValueError, name, row)
    if use <= UNION and isinf(time.moment.nearest):
        raise ValueError(f"{subscripted(name, row)} is {given}, but must be finite")
    return 0


cdef bint is_other_float(object given) except -1:
    """A Decimal is a score as a database gives it. Any other that a float would round is not taken."""
    from numbers import Rational, Real

    if not isinstance(given, Real) or isinstance(given, Rational) or is_from(given, "numpy", "timedelta64"):
        return is_from(given, "decimal", "Decimal")
    return float(given) == given


cdef int convert_integer(object time, Moment* moment, Use use, str name, int64_t row) except -1:
    cdef int overflow = 0
    moment[0] = integer_moment(PyLong_AsLongLongAndOverflow(time, &overflow))
    if not overflow:
        return 0
    if use != THRESHOLD:
        raise OverflowError(f"{subscripted(name, row)} is {spelled(time)}, which does not fit in 64 bits")
    try:
        nearest = float(time)
    except OverflowError:
        nearest = overflow * INFINITY
    # No stored integer lies between the two, so the residual's sign is enough.
    moment[0] = Moment(nearest, (time > <object>nearest) - (time < <object>nearest), FLOAT)
    return 0


cdef Times read_times(Column column, Use use):
    if column is None:
        return None
    cdef Times times = from_array(column)
    if times is not None:
        return times
    times = new_times(with_room(new_array(0, sizeof(Moment)), column), UNSETTLED)
    cdef Time time
    for cell in column.source:
        check_row(column, times.moments.count)
        as_time(cell, &time, use, column.name, times.moments.count)
        if time.sort != times.sort and isfinite(time.moment.nearest):
            if blend_sort(&times.sort, time.sort, column.name, times.moments.count):
                times.row = times.moments.count
        (<Moment*>new_item(times.moments))[0] = time.moment
    if times.moments.count and times.sort == UNSETTLED:  # all are infinite
        times.sort = NUMBERS
    whole(times.moments, column)
    return times


cdef Times from_array(Column column):
    """None unless the column is an array in which every cell is a time."""
    cdef bint holds_floats = column.kind == c"f" and column.array.itemsize <= 8
    if not (holds_floats or column.kind in b"bM" or column.holds_integers()):
        return None
    cdef Array moments = new_array(column.length, sizeof(Moment))
    cdef int64_t start
    for start in range(0, moments.count, SLICE):
        part = column.array[start:start + SLICE]
        if not from_slice(part, moment_at(moments, start), moments.count - start):
            return None
        PyErr_CheckSignals()
    return new_times(moments, date_sort(column.source.is_zoned) if column.kind == c"M" else NUMBERS)


cdef bint from_slice(object array, Moment* moments, int64_t room) except -1:
    cdef int form = INTEGER
    cdef int64_t row
    cdef Array extras = None
    if array.dtype.kind == "f":
        form = {2: FLOAT16, 4: FLOAT32, 8: FLOAT}[array.itemsize]
    elif array.dtype.kind == "M":
        array, nanoseconds, is_held = cold_module("columns.dates").split_dates(array)
        if not is_held.all():
            return False
        extras, form = borrow_words(nanoseconds, "int64"), DATE
    cdef Array words = borrow_words(array, "int64" if form in (INTEGER, DATE) else "float64")
    for row in range(min(room, words.count)):
        moments[row] = joined(words.items[row], extras.items[row] if form == DATE else form, form == DATE)
        if not isfinite(moments[row].nearest):
            return False
    return words.count == min(room, SLICE)


cdef Column open_thresholds(object given):
    """None if it is one threshold for all the rows."""
    return open_column(given, "at", PAIRED) if is_column(given) else None


cdef Times read_thresholds(object given, Column at):
    if at is not None:
        return read_times(at, THRESHOLD)
    cdef Time time = as_threshold(given)
    cdef Times times = new_times(new_array(1, sizeof(Moment)), time.sort)
    moment_at(times.moments, 0)[0], times.row = time.moment, -1
    return times


cdef int blend_sort(Sort* held, Sort given, str name, int64_t row) except -1:
    """The first settles the sort. NumPy's dates leave the zone to the first that says. True if it changes."""
    if held[0] == UNSETTLED or (held[0] == DATES and given > DATES):
        held[0] = given
        return True
    if held[0] == given or given == UNSETTLED or (given == DATES and held[0] > DATES):
        return False
    problem = "must be given" if given == UNWEIGHTED else f"cannot be {SORT_NAMES[<int>given]}"
    remedy = "give all of them one type"
    if UNWEIGHTED in (held[0], given):
        remedy = "leave it out" if held[0] == UNWEIGHTED else "give one every time"
    elif min(held[0], given) > DATES:
        remedy = "give both a time zone, or neither, or use a numpy.datetime64"
    cause = f"the {'edges have' if held[0] == UNWEIGHTED else 'earlier ones are'} {SORT_NAMES[<int>held[0]]}"
    raise TypeError(f"{subscripted(name, row)} {problem}, since {cause}: {remedy}")


cdef int check_other_sort(Sort held, Time time, str name, int64_t row) except -1:
    """The infinities lie beyond dates too."""
    return 0 if held >= DATES and isinf(time.moment.nearest) else blend_sort(&held, time.sort, name, row)


cdef object moment_object(Moment moment):
    if moment.form != DATE:
        return <object>integer_of(moment) if moment.form == INTEGER else <object>float_in(moment)
    import numpy

    cdef Date date = date_of(moment)
    if date.nanoseconds:
        return numpy.datetime64(<object>date.microseconds * 1000 + date.nanoseconds, "ns")
    return numpy.datetime64(date.microseconds, "us")


cdef inline Moment joined(int64_t word, int64_t extra, bint is_date) noexcept:
    """Undoes `split`."""
    if is_date:
        return date_moment(word, extra)
    return integer_moment(word) if extra == INTEGER else Moment(bits_float(word), 0, extra)


cdef tuple split(Array moments):
    """Microseconds and nanoseconds; or each number's 64 bits, and its form."""
    cdef Array words = new_integers(moments.count), extras = new_integers(moments.count)
    cdef int64_t row
    cdef Moment moment
    for row in range(moments.count):
        moment = moment_at(moments, row)[0]
        if moment.form == DATE:
            words.items[row], extras.items[row] = date_of(moment).microseconds, date_of(moment).nanoseconds
        else:
            words.items[row] = integer_of(moment) if moment.form == INTEGER else float_bits(float_in(moment))
            extras.items[row] = moment.form
        allow_interrupt(row)
    return words, extras


cdef object moment_array(Array moments, Sort sort):
    """Integers among floats become floats, or objects if a float would round one."""
    import numpy

    words, extras = split(moments)
    words, extras = numpy_array(words, "int64"), numpy_array(extras, "int64")
    if sort >= DATES:
        return cold_module("columns.dates").join_dates(words, extras)
    are_integers, floats = extras == INTEGER, words.view("float64")
    if are_integers.all() and (moments.count or sort == UNWEIGHTED):
        return words
    if are_integers.any():
        for moment in (<Moment*>moments.items)[:moments.count]:
            if moment.residual:
                return numpy.where(are_integers, words.astype(object), floats.astype(object))
        floats[are_integers] = words[are_integers]
    PyErr_CheckSignals()
    return floats.astype("float32") if moments.count and (extras == FLOAT32).all() else floats


cdef tuple pack_times(Array moments, Sort sort):
    words, extras = split(moments)
    return SORT_NAMES[<int>sort], pack_integers(words, 8), pack_integers(extras, 2)


cdef Times unpack_times(object packed):
    name, packed_words, packed_extras = packed
    cdef Sort sort = <Sort><int>SORT_NAMES.index(name)
    cdef Array words = unpack_integers(packed_words, 8), extras = unpack_integers(packed_extras, 2)
    cdef Times times = new_times(new_array(words.count, sizeof(Moment)), sort)
    cdef int64_t row
    check_same_length("its times", words.count, "their parts", extras.count)
    for row in range(words.count):
        if not is_sound(sort, words.items[row], extras.items[row]):
            raise ValueError(f"its time or weight {row} is not one of {name}")
        allow_interrupt(row)
        moment_at(times.moments, row)[0] = joined(words.items[row], extras.items[row], sort >= DATES)
    times.sort = sort  # it outlasts a graph's edges
    return times


cdef bint is_sound(Sort sort, int64_t word, int64_t extra) noexcept:
    if sort >= DATES:
        return 0 <= extra < 1000 and -(<int64_t>1 << 58) < word < <int64_t>1 << 58
    if sort != NUMBERS or not 0 <= extra < DATE:
        return sort == UNWEIGHTED and word == 0 and extra == INTEGER
    cdef Moment moment = joined(word, extra, False)
    return isfinite(moment.nearest) and float_in(moment) == moment.nearest
