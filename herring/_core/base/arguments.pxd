# Converting and checking arguments.
#
# Converting can run the caller's code, and that code can edit the structure. So a method converts
# all its arguments first, and only then takes its lock and checks them against the current size.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base.portable cimport read_small_int

cdef extern from "Python.h":
    int Py_EnterRecursiveCall(const char* where) except *  # its error is any number but 0
    void Py_LeaveRecursiveCall()


cdef enum:
    # Items between two looks at Ctrl-C; a power of two.
    SIGNAL_INTERVAL = 4096


cdef struct Range:
    int64_t start
    int64_t stop


cdef object lazy_import(str name)
cdef bint is_from(object given, str library, str name) except -1
cdef object tensor_item(object given)
cdef int64_t as_count(object given, str name) except -1
cdef int64_t clamp_large(object given) except? -1
cdef int64_t convert_node(object given) except? -1
cdef str subscripted(str name, int64_t index)
cdef str spelled(object number)
cdef str shown(int64_t value, object given)
cdef int refuse_id(str name, int64_t value, object given, int64_t size) except -1
cdef int refuse_bound(str name, int64_t value, object given, int64_t low, int64_t high) except -1
cdef int refuse_size(object size) except -1
cdef int check_source_size(object source) except -1
cdef int check_same_length(str name, int64_t length, str other_name, int64_t other_length) except -1


cdef inline int64_t as_index(object given) except? -1:
    """Any integer, clamped to 2^62 either way, so that sums of a few cannot overflow."""
    cdef int64_t value = 0
    return value if read_small_int(given, &value) else clamp_large(given)


cdef inline int64_t as_node(object given) except? -1:
    """The same for the number of a node or an element, which no boolean is."""
    cdef int64_t value = 0
    return value if read_small_int(given, &value) else convert_node(given)


cdef inline Range as_range(object start, object stop) except *:
    return Range(as_index(start), 0 if stop is None else as_index(stop))


cdef inline int check_id(str name, int64_t value, object given, int64_t size) except -1:
    if <uint64_t>value >= <uint64_t>size:
        refuse_id(name, value, given, size)
    return 0


cdef inline int32_t element_index(int64_t position, object given, int32_t size) except -1:
    if not -size <= position < size:
        refuse_bound("index", position, given, -size, size - 1)
    return <int32_t>(position + size if position < 0 else position)


cdef inline int64_t boundary(str name, int64_t position, object given, int64_t low, int64_t high) except -1:
    """A place between elements. If `low` allows a negative one, that counts back from `high`."""
    if not low <= position <= high:
        refuse_bound(name, position, given, low, high)
    return position + high if position < 0 else position


cdef inline int check_range(Range* span, object start, object stop, int64_t low, int64_t high) except -1:
    """`span` was converted from `start` and `stop`. A `stop` of None is `high`."""
    span.start = boundary("start", span.start, start, low, high)
    span.stop = high if stop is None else boundary("stop", span.stop, stop, low, high)
    if span.start > span.stop:
        raise ValueError(f"start {span.start} is past stop {span.stop}")
    return 0


cdef inline int check_size(int64_t size) except -1 nogil:
    if size > INT32_MAX:
        with gil:
            refuse_size(size)
    return 0


cdef inline int allow_interrupt(int64_t done) except -1:
    """Runs signal handlers now and then. Unlike `checkpoint`, it lets in no thread to change what is read."""
    if (done + 1) & (SIGNAL_INTERVAL - 1) == 0:
        PyErr_CheckSignals()
    return 0
