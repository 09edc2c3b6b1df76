# Converting and checking arguments.
#
# Converting can run the caller's code, and that code can edit the structure. So a method converts
# all its arguments first, and only then takes its lock and checks them against the current size.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MAX, int64_t, uint64_t

from herring._core.base.portable cimport read_small_int

cdef enum:
    # Items between two looks at Ctrl-C; a power of two.
    SIGNAL_INTERVAL = 4096


cdef class Integers:
    # A private copy of a batch, which no callback or other thread can change.
    cdef int64_t* items
    cdef int64_t count
    cdef int64_t capacity

    cdef int reserve(self, int64_t capacity) except -1
    cdef int append(self, int64_t item) except -1


cdef Integers new_integers(int64_t count)
cdef Integers read_integers(object source, str name, object too_large)
cdef Integers read_integer_buffer(object source, str name, object too_large)
cdef bytes pack_integers(Integers integers, int width)
cdef Integers unpack_integers(object packed, int width)
cdef object integer_array(Integers integers)
cdef list integer_list(Integers integers)

cdef int64_t clamp_large(object given) except? -1
cdef int64_t convert_large(object given, str name) except? -1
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


cdef inline int64_t as_int64(object given, str name) except? -1:
    cdef int64_t value = 0
    return value if read_small_int(given, &value) else convert_large(given, name)


cdef inline int check_id(str name, int64_t value, object given, int64_t size) except -1:
    if <uint64_t>value >= <uint64_t>size:
        refuse_id(name, value, given, size)
    return 0


cdef inline int check_batch_id(str name, Integers batch, int64_t index, int64_t size) except -1:
    if <uint64_t>batch.items[index] >= <uint64_t>size:
        refuse_id(f"{name}[{index}] =", batch.items[index], None, size)
    return 0


cdef inline int check_range(
    int64_t start, object given_start, int64_t stop, object given_stop, int64_t low, int64_t high
) except -1:
    if not low <= start <= high:
        refuse_bound("start", start, given_start, low, high)
    if not low <= stop <= high:
        refuse_bound("stop", stop, given_stop, low, high)
    if start > stop:
        raise ValueError(f"start {start} is past stop {stop}")
    return 0


cdef inline int check_size(int64_t size) except -1:
    if size > INT32_MAX:
        refuse_size(size)
    return 0


cdef inline int allow_interrupt(int64_t done) except -1:
    """Runs signal handlers now and then. A handler can edit any structure, as a callback can."""
    if (done + 1) & (SIGNAL_INTERVAL - 1) == 0:
        PyErr_CheckSignals()
    return 0
