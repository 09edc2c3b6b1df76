# All of a PersistentDSU's state, and its unchecked operations.

from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arguments cimport SIGNAL_INTERVAL, check_size
from herring._core.base.gil cimport checkpoint, checkpoint_after, release_gil, release_gil_to_scan, retake_gil
from herring._core.base.memory cimport roomy
from herring._core.base.ordered cimport Ordered, ordered_float
from herring._core.base.portable cimport prefetch
from herring._core.columns.times cimport UNTYPED, Time
from herring._core.unions cimport merges as merging
from herring._core.unions cimport value_sets
from herring._core.unions.merges cimport Merges
from herring._core.unions.past cimport root_at, step_at
from herring._core.unions.value_sets cimport Tally, ValueSets
from herring._core.unions.value_steps cimport Split, advance_values, tally_after


cdef struct History:
    Merges merges
    Time clock
    bint has_values
    ValueSets sets
    Split split


cdef inline void open_history(History* history) noexcept nogil:
    memset(history, 0, sizeof(History))
    history.clock = Time(ordered_float(-INFINITY), UNTYPED)


cdef inline int open_with_elements(History* history, int64_t count, const int64_t* values) except -1 nogil:
    """`values` is NULL for a history without any. After an error it is fit only to be released."""
    open_history(history)
    history.has_values = values != NULL
    return add_elements(history, count, values)


cdef inline int copy_history(History* twin, History* history) except -1 nogil:
    """The twin starts empty. After an error it is fit only to be released."""
    twin.clock, twin.has_values, twin.split = history.clock, history.has_values, history.split
    cdef PyThreadState* released = release_gil(history.merges.size)
    try:
        merging.copy_merges(&twin.merges, &history.merges)
        if history.has_values:
            value_sets.copy_values(&twin.sets, &history.sets, history.merges.size)
    finally:
        retake_gil(released)
    return 0


cdef inline int64_t history_bytes(History* history) noexcept nogil:
    return merging.merges_bytes(&history.merges) + value_sets.value_bytes(&history.sets)


cdef inline void release_history(History* history) noexcept nogil:
    merging.release_merges(&history.merges)
    value_sets.release_values(&history.sets)


cdef inline int add_elements(History* history, int64_t count, const int64_t* values) except -1 nogil:
    """All or none. `values` is read only if the history has values."""
    cdef Merges* merges = &history.merges
    cdef int64_t index, size = merges.size + count
    check_size(size)
    if size > merges.capacity:
        merging.reserve_elements(merges, <int32_t>roomy(size, merges.size))
    if history.has_values:
        add_values(history, count, values)
    for index in range(merges.size, size):
        merges.up[index] = -1
    merges.size = <int32_t>size
    return 0


cdef inline int add_values(History* history, int64_t count, const int64_t* values) except -1 nogil:
    cdef PyThreadState* released = release_gil_to_scan(count)
    cdef int64_t index, bits = history.sets.bits
    try:
        for index in range(count):
            bits += value_sets.bits_for(values[index])
        value_sets.reserve_values(&history.sets, history.merges.capacity, bits)
        for index in range(count):
            value_sets.add_singleton(&history.sets, <int32_t>(history.merges.size + index), values[index])
    finally:
        retake_gil(released)
    return 0


cdef inline void drop_elements(History* history, int32_t size) noexcept nogil:
    """Those from `size` on, which must be alone, in a history without values."""
    history.merges.size = size
    history.merges.indexed_elements = min(history.merges.indexed_elements, size)


cdef inline void prefetch_element(History* history, int32_t element) noexcept nogil:
    """A hint that a structure with values will soon be asked about this element."""
    prefetch(&history.merges.up[element])
    prefetch(&history.merges.links[element])
    prefetch(&history.sets.tries[element])


cdef inline bint unite(History* history, int32_t u, int32_t v, Ordered time) noexcept nogil:
    """`time` must not be before the clock."""
    history.clock.value = time
    merging.find_roots(&history.merges, &u, &v, history.has_values)
    if u == v:
        return False
    merging.link_roots(&history.merges, u, v, time)
    return True


cdef inline int index_backlog(History* history) except -1 nogil:
    """Does a long `catch_up` where Ctrl-C can stop it, and other threads can run."""
    cdef Merges* merges = &history.merges
    cdef PyThreadState* released = release_gil(merges.steps - merges.indexed_steps)
    try:
        while merges.steps - merges.indexed_steps > SIGNAL_INTERVAL:
            merging.index_until(merges, merges.indexed_steps + SIGNAL_INTERVAL)
            checkpoint_after(merges.indexed_steps - SIGNAL_INTERVAL, merges.indexed_steps)
    finally:
        retake_gil(released)
    return 0


cdef inline int update_values(History* history) except -1 nogil:
    """For a history with values."""
    cdef PyThreadState* released = release_gil(history.merges.steps - history.sets.steps)
    cdef int64_t work = 0
    try:
        while history.sets.steps < history.merges.steps:
            advance_values(&history.sets, &history.merges, &history.split)
            checkpoint(work)
            work += 1
    finally:
        retake_gil(released)
    return 0


cdef inline Tally tally_at(History* history, int32_t element, Ordered at) noexcept nogil:
    """Follows `update_values`."""
    return tally_after(&history.sets, step_at(&history.merges, root_at(&history.merges, element, at), at))


cdef inline int32_t runs_at(History* history, int32_t element, Ordered at) noexcept nogil:
    return tally_at(history, element, at).runs


cdef inline int32_t element_count(History* history) noexcept nogil:
    return history.merges.size
