# What both union-finds do under their lock, once they have their elements' numbers.

from libc.stdint cimport int32_t

from herring._core.base.arguments cimport SIGNAL_INTERVAL
from herring._core.base.arrays cimport Array
from herring._core.base.portable cimport unlikely
from herring._core.columns.times cimport UNTYPED, Time, Times, check_threshold, merge_types
from herring._core.unions.clock cimport advance_to, tick
from herring._core.unions.history cimport History, unite
from herring._core.unions.merges cimport size_after
from herring._core.unions.past cimport are_connected, root_at, step_at, steps_until
from herring._core.unions.value_sets cimport Tally

# These check their elements, and change nothing if they raise. `times` may be None.
cdef int unite_rows(History* history, Array us, Array vs, Times times) except -1
cdef int roll_back(History* history, Time time) except -1
# Each element gives way to its representative.
cdef int find_rows(History* history, Array us, Times at) except -1
cdef Array connected_rows(History* history, Array us, Array vs, Times at)

cdef int index_long_backlog(History* history) except -1
cdef Array members_at(History* history, int32_t element, Time* at)
cdef Array labels_at(History* history, Time* at)
cdef object joining_time(History* history, int32_t u, int32_t v)
cdef Tally checked_tally(History* history, int32_t element, Time* at) except *


cdef inline int next_clock(History* history, Time* time, Time* clock) except -1:
    """The clock after a union at that time, or without one if it is NULL."""
    clock[0] = history.clock
    if time == NULL:
        return tick(clock, -1)
    if time.type != clock.type:
        merge_types(&clock.type, time.type, "time", -1)
    return advance_to(&history.merges, clock, time.value, -1)


cdef inline bint unite_at(History* history, int32_t u, int32_t v, Time clock) noexcept:
    history.clock.type = clock.type
    return unite(history, u, v, clock.value)


cdef inline int prepare_read(History* history, Time* at, bint needs_index) except -1:
    """A read of the past needs the index in any case."""
    check_threshold(history.clock.type, at[0], -1)
    if needs_index or at.type != UNTYPED:
        if unlikely(history.merges.steps - history.merges.indexed_steps > SIGNAL_INTERVAL):
            index_long_backlog(history)
    return 0


cdef inline int32_t find_at(History* history, int32_t element, Time* at) except -1:
    prepare_read(history, at, False)
    return root_at(&history.merges, element, at.value)


cdef inline bint connected_at(History* history, int32_t u, int32_t v, Time* at) except -1:
    prepare_read(history, at, False)
    return are_connected(&history.merges, u, v, at.value)


cdef inline int32_t size_at(History* history, int32_t element, Time* at) except -1:
    prepare_read(history, at, True)
    cdef int32_t root = root_at(&history.merges, element, at.value)
    return size_after(&history.merges, step_at(&history.merges, root, at.value))


cdef inline int32_t count_at(History* history, Time* at) except -1:
    prepare_read(history, at, False)
    return history.merges.size - steps_until(&history.merges, at.value)
