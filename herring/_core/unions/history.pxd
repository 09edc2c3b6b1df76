# All of a PersistentDSU's state, and its unchecked operations.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.memory cimport roomy
from herring._core.base.moments cimport Moment, float_moment, is_after
from herring._core.base.portable cimport prefetch
from herring._core.columns.times cimport UNSETTLED, Time
from herring._core.unions.merges cimport (
    Merges,
    copy_merges,
    find_roots,
    link_roots,
    release_merges,
    reserve_elements,
    undo_step,
)
from herring._core.unions.reads cimport is_past, root_at, step_at
from herring._core.unions.value_history cimport (
    Parting,
    continue_parting,
    finish_parting,
    is_parting,
    merge_values,
    start_parting,
    tally_after,
)
from herring._core.unions.value_sets cimport (
    Tally,
    ValueSets,
    add_singleton,
    bits_for,
    copy_values,
    release_values,
    reserve_values,
)


cdef struct History:
    Merges merges
    Time clock
    bint has_values
    ValueSets sets
    Parting parting


cdef inline void clear_history(History* history) noexcept:
    memset(history, 0, sizeof(History))
    history.clock = Time(float_moment(-INFINITY), UNSETTLED)


cdef inline int copy_history(History* twin, History* history) except -1:
    """The twin starts empty. After an error it is fit only to be released."""
    twin.clock, twin.has_values, twin.parting = history.clock, history.has_values, history.parting
    copy_merges(&twin.merges, &history.merges)
    if history.has_values:
        copy_values(&twin.sets, &history.sets, history.merges.size)
    return 0


cdef inline void release_history(History* history) noexcept:
    release_merges(&history.merges)
    release_values(&history.sets)


cdef inline int add_elements(History* history, int64_t count, const int64_t* values) except -1:
    """All or none. `values` is read only if the history has values."""
    cdef Merges* merges = &history.merges
    cdef int64_t index, size = merges.size + count, bits = history.sets.bits
    check_size(size)
    if size > merges.capacity:
        reserve_elements(merges, <int32_t>roomy(size, merges.size))
    if history.has_values:
        for index in range(count):
            bits += bits_for(values[index])
        reserve_values(&history.sets, merges.capacity, bits)
        for index in range(count):
            add_singleton(&history.sets, <int32_t>(merges.size + index), values[index])
    for index in range(merges.size, size):
        merges.up[index] = -1
    merges.size = <int32_t>size
    return 0


cdef inline void prefetch_element(History* history, int32_t element) noexcept:
    """A hint that a structure with values will soon be asked about this element."""
    prefetch(&history.merges.up[element])
    prefetch(&history.merges.links[element])
    prefetch(&history.sets.tries[element])


cdef inline bint unite(History* history, int32_t u, int32_t v, Moment time) noexcept:
    """`time` must not be before the clock."""
    history.clock.moment = time
    find_roots(&history.merges, &u, &v, history.has_values)
    if u == v:
        return False
    link_roots(&history.merges, u, v, time)
    if history.has_values:
        finish_parting(&history.sets, &history.merges, &history.parting)
        merge_values(&history.sets, &history.merges)
    return True


cdef inline int roll_back(History* history, Moment time) except -1:
    """Runs signal handlers as it goes. The clock then shows the time of the last step undone."""
    cdef int64_t work = 0
    while is_parting(&history.parting) or is_past(&history.merges, time):
        if is_parting(&history.parting):
            continue_parting(&history.sets, &history.merges, &history.parting)
        else:
            history.clock.moment = history.merges.latest
            if history.has_values:
                start_parting(&history.sets, &history.merges, &history.parting)
            undo_step(&history.merges)
        allow_interrupt(work)
        work += 1
    if is_after(history.clock.moment, time):
        history.clock = Time(time, UNSETTLED if time.nearest == -INFINITY else history.clock.sort)
    return 0


cdef inline Tally tally_at(History* history, int32_t element, Moment at) noexcept:
    return tally_after(&history.sets, step_at(&history.merges, root_at(&history.merges, element, at), at))


cdef inline int32_t runs_at(History* history, int32_t element, Moment at) noexcept:
    return tally_at(history, element, at).runs


cdef inline int32_t element_count(History* history) noexcept:
    return history.merges.size
