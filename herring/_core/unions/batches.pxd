# The loops of the *_many calls. They need the lock, and run signal handlers, which may edit or replace
# the history. So each item is checked when its turn comes.

from cpython.bytearray cimport PyByteArray_AS_STRING
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt, check_same_length
from herring._core.base.arrays cimport Array, check_batch_id
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.times cimport Moment, moment_at
from herring._core.unions.history cimport History, advance, unite
from herring._core.unions.merges cimport Merges
from herring._core.unions.reads cimport are_connected, root_at


cdef inline int32_t batch_element(Merges* merges, str name, Array batch, int64_t index) except -1:
    check_batch_id(name, batch, index, merges.size)
    if index + LOOKAHEAD < batch.count and 0 <= batch.items[index + LOOKAHEAD] < merges.size:
        prefetch(&merges.up[batch.items[index + LOOKAHEAD]])
    return <int32_t>batch.items[index]


cdef inline Moment query_time(Array at, int64_t index) noexcept:
    return moment_at(at, index if at.count > 1 else 0)[0]


cdef inline int advance_in_batch(Moment* clock, Array times, int64_t index) except -1:
    return advance(clock, NULL if times is None else moment_at(times, index), index)


cdef inline int check_times(History* history, Array times, int64_t count) except -1:
    cdef Moment clock = history.clock
    cdef int64_t index
    if times is not None:
        check_same_length("us", count, "times", times.count)
    for index in range(count):
        advance_in_batch(&clock, times, index)
    return 0


cdef inline int unite_each(History* history, Array us, Array vs, Array times) except -1:
    cdef int64_t index
    cdef Moment clock
    for index in range(us.count):
        allow_interrupt(index)
        u = batch_element(&history.merges, "us", us, index)
        v = batch_element(&history.merges, "vs", vs, index)
        clock = history.clock
        advance_in_batch(&clock, times, index)
        unite(history, u, v, clock)
    return 0


cdef inline int find_each(Merges* merges, Array elements, Array at) except -1:
    """Each element gives way to its representative."""
    cdef int64_t index
    for index in range(elements.count):
        allow_interrupt(index)
        element = batch_element(merges, "us", elements, index)
        elements.items[index] = root_at(merges, element, query_time(at, index))
    return 0


cdef inline int mark_connected(Merges* merges, Array us, Array vs, Array at, bytearray mask) except -1:
    cdef char* answers = PyByteArray_AS_STRING(mask)
    cdef int64_t index
    for index in range(us.count):
        allow_interrupt(index)
        u, v = batch_element(merges, "us", us, index), batch_element(merges, "vs", vs, index)
        answers[index] = are_connected(merges, u, v, query_time(at, index))
    return 0
