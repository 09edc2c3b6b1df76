"""Reading times from Python objects and buffers, and the errors about them."""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_CheckBuffer, PyObject_GetBuffer
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.math cimport INFINITY, isinf, isnan
from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memcpy, strcmp

from herring._core.base.arguments cimport (
    Integers,
    allow_interrupt,
    check_same_length,
    read_integer_buffer,
    spelled,
)
from herring._core.base.memory cimport resize


@cython.final
cdef class Moments:
    def __dealloc__(self):
        PyMem_Free(self.items)

    cdef int reserve(self, int64_t capacity) except -1:
        self.items = <Moment*>resize(self.items, capacity, sizeof(Moment))
        self.capacity = capacity
        return 0


cdef str subscripted(str name, int64_t index):
    return name if index < 0 else f"{name}[{index}]"


cdef int convert_moment(object given, Moment* moment, Use use, str name, int64_t index) except -1:
    """`index` is the time's place in a batch, or -1."""
    if given is None and use == FOR_READ:
        moment[0] = float_moment(INFINITY)
    elif isinstance(given, float):
        convert_float(PyFloat_AS_DOUBLE(given), moment, use, name, index)
    elif PyIndex_Check(given):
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


cdef Moments read_moments(object source, Use use, str name):
    cdef Moments moments = Moments.__new__(Moments)
    cdef Integers integers = read_integer_buffer(source, name, OverflowError)
    cdef int64_t index
    if integers is not None:
        moments.reserve(integers.count)
        for index in range(integers.count):
            moments.items[index] = integer_moment(integers.items[index])
        moments.count = integers.count
    elif not read_float_buffer(source, moments, use, name):
        for item in source:
            if moments.count == moments.capacity:
                moments.reserve(2 * moments.count + 8)
            convert_moment(item, &moments.items[moments.count], use, name, moments.count)
            allow_interrupt(moments.count)
            moments.count += 1
    return moments


cdef bint read_float_buffer(object source, Moments moments, Use use, str name) except -1:
    """False for anything but a one-dimensional buffer of native doubles."""
    cdef Py_buffer view
    cdef Py_ssize_t index, stride
    cdef double time = 0
    if not PyObject_CheckBuffer(source):
        return False
    try:
        PyObject_GetBuffer(source, &view, PyBUF_RECORDS_RO)
    except (BufferError, ValueError):
        return False
    try:
        if view.ndim != 1 or view.format == NULL or strcmp(view.format, b"d"):
            return False
        stride = view.itemsize if view.strides == NULL else view.strides[0]
        moments.reserve(view.shape[0])
        for index in range(view.shape[0]):
            memcpy(&time, <char*>view.buf + index * stride, sizeof(double))
            convert_float(time, &moments.items[index], use, name, index)
        moments.count = view.shape[0]
        return True
    finally:
        PyBuffer_Release(&view)


cdef Moments read_query_moments(object at, int64_t queries):
    """One time for all the queries, or one for each."""
    cdef Moments moments
    if hasattr(type(at), "__iter__") or hasattr(type(at), "__len__"):
        moments = read_moments(at, FOR_READ, "at")
        check_same_length("us", queries, "at", moments.count)
    else:
        moments = Moments.__new__(Moments)
        moments.reserve(1)
        moments.count = 1
        as_moment(at, moments.items, FOR_READ, "at")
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
        f"{moment_object(clock)}: times never decrease, so sort the edges by time"
    )
