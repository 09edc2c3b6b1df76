"""Reading times from Python objects and buffers, and the errors about them."""

from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.math cimport INFINITY, isinf, isnan
from libc.stdint cimport INT64_MAX, int64_t

from herring._core.base.arguments cimport (
    allow_interrupt,
    check_iterable,
    check_not_mapping,
    check_same_length,
    loaded,
    spelled,
    subscripted,
)
from herring._core.base.arrays cimport Array, new_array, new_item, plain_scalar, read_buffer


cdef int convert_moment(object given, Moment* moment, Use use, str name, int64_t index) except -1:
    """`index` is the time's place in a batch, or -1."""
    if given is None and use == FOR_READ:
        moment[0] = float_moment(INFINITY)
        return 0
    given = plain_scalar(given)
    if isinstance(given, float):
        convert_float(PyFloat_AS_DOUBLE(given), moment, use, name, index)
    elif PyIndex_Check(given) and (type(given) is int or type(given) is not loaded("numpy", "bool_")):
        # Before NumPy 2.3, its bool passes for an index.
        convert_integer(PyNumber_Index(given), moment, use, name, index)
    elif is_other_float(given):
        convert_float(float(given), moment, use, name, index)
    else:
        raise TypeError(f"{subscripted(name, index)} must be an int or a float, not {type(given).__name__}")
    return 0


cdef bint is_other_float(object given) except -1:
    """Such as NumPy's float32. One that a float cannot hold exactly would be rounded, so it is not."""
    from numbers import Rational, Real

    if not isinstance(given, Real) or isinstance(given, Rational):
        return False
    return float(given) == given or isnan(float(given))


cdef inline int convert_float(double time, Moment* moment, Use use, str name, int64_t index) except -1:
    if isnan(time):
        raise ValueError(f"{subscripted(name, index)} is nan, which is not a time")
    if use == FOR_UNION and isinf(time):
        raise ValueError(f"{subscripted(name, index)} is {time}, but must be finite")
    moment[0] = float_moment(time)
    return 0


cdef int convert_integer(object time, Moment* moment, Use use, str name, int64_t index) except -1:
    cdef int overflow = 0
    cdef int64_t value = PyLong_AsLongLongAndOverflow(time, &overflow)
    if not overflow:
        moment[0] = integer_moment(value)
        return 0
    if use != FOR_READ:
        raise OverflowError(f"{subscripted(name, index)} is {spelled(time)}, which does not fit in 64 bits")
    try:
        nearest = float(time)
    except OverflowError:
        nearest = overflow * INFINITY
    # No stored integer lies between the two, so the residual's sign is enough.
    moment[0] = Moment(nearest, (time > <object>nearest) - (time < <object>nearest), False)
    return 0


cdef Array read_moments(object source, Use use, str name):
    check_not_mapping(source, name)
    cdef bint has_floats = False
    cdef Array words = read_buffer(source, name, OverflowError, &has_floats)
    cdef Array moments = new_array(0 if words is None else words.count, sizeof(Moment))
    cdef int64_t index
    if words is None:
        check_iterable(source, name)
        for index, item in enumerate(source):
            convert_moment(item, <Moment*>new_item(moments), use, name, index)
            allow_interrupt(index)
    elif has_floats:
        for index in range(words.count):
            time = bits_moment(words.items[index], False).nearest
            convert_float(time, moment_at(moments, index), use, name, index)
    else:
        for index in range(words.count):
            moment_at(moments, index)[0] = integer_moment(words.items[index])
    return moments


cdef Array read_query_moments(object at, int64_t queries):
    """One time for all the queries, or one for each."""
    cdef Array moments
    if hasattr(type(at), "__iter__") or hasattr(type(at), "__len__"):
        moments = read_moments(at, FOR_READ, "at")
        check_same_length("us", queries, "at", moments.count)
    else:
        moments = new_array(1, sizeof(Moment))
        as_moment(at, moment_at(moments, 0), FOR_READ, "at")
    return moments


cdef object moment_object(Moment moment):
    if moment.is_integer:
        return integer_of(moment)
    return moment.nearest


cdef int step_large_clock(Moment* clock) except -1:
    cdef volatile double later = clock.nearest + 1  # rounded to a double even on x87
    if clock.nearest == -INFINITY:
        clock[0] = integer_moment(1)
    elif clock.is_integer and integer_of(clock[0]) < INT64_MAX:
        clock[0] = integer_moment(integer_of(clock[0]) + 1)
    elif not clock.is_integer and later > clock.nearest:
        clock.nearest = later
    else:
        raise OverflowError(f"the clock cannot advance by 1 from {moment_object(clock[0])}; give a time")
    return 0


cdef int refuse_backward(Moment moment, Moment clock, int64_t index) except -1:
    raise ValueError(
        f"{'time' if index < 0 else subscripted('times', index)} is {moment_object(moment)}, which is before "
        f"{moment_object(clock)}: times never decrease here. Sort timestamps or distances first. For scores "
        "where higher is closer, use Components(..., descending=True), which takes edges in any order"
    )
