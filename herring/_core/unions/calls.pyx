"""The union-finds' batches, and their other calls that can be long."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, check_batch_id, new_array, new_integers
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.ordered cimport Ordered, is_after, ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.sorting cimport sort_distinct
from herring._core.columns.times cimport check_other_type, check_thresholds, ordered_at, ordered_object
from herring._core.unions.clock cimport own_value
from herring._core.unions.history cimport index_backlog, tally_at, update_values
from herring._core.unions.merges cimport NO_STEP, Merges, redo_step, step_time, undo_step
from herring._core.unions.past cimport joining_step, list_labels, list_members
from herring._core.unions.value_steps cimport continue_split, is_splitting, start_split


cdef struct Thresholds:
    # With a stride of 0, one serves all the rows.
    const Ordered* items
    int64_t stride


cdef inline int32_t element_in(Merges* merges, str name, Array batch, int64_t row) except -1 nogil:
    check_batch_id(name, batch, row, merges.size)
    if row + LOOKAHEAD < batch.count and 0 <= batch.items[row + LOOKAHEAD] < merges.size:
        prefetch(&merges.up[batch.items[row + LOOKAHEAD]])
    return <int32_t>batch.items[row]


cdef int unite_rows(History* history, Array us, Array vs, Times times) except -1:
    cdef Time clock = history.clock, before = history.clock
    cdef int32_t steps = history.merges.steps
    if times is not None:
        merge_types(&clock.type, times.type, "times", times.row)
    try:
        unite_each(history, us, vs, NULL if times is None else ordered_at(times.values, 0), &clock)
        PyErr_CheckSignals()
    except BaseException:
        return_to_step(&history.merges, steps)
        history.clock = before
        raise
    history.clock = clock
    return 0


cdef int unite_each(History* history, Array us, Array vs, const Ordered* times, Time* clock) except -1 nogil:
    cdef PyThreadState* released = release_gil(us.count)
    cdef int64_t row
    try:
        for row in range(us.count):
            u, v = element_in(&history.merges, "us", us, row), element_in(&history.merges, "vs", vs, row)
            if times == NULL:
                tick(clock, row)
            else:
                advance_to(&history.merges, clock, times[row], row)
            unite(history, u, v, clock.value)
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef void return_to_step(Merges* merges, int32_t steps) noexcept nogil:
    """Takes back the steps that a call has made, or makes again those that it has undone."""
    cdef PyThreadState* released = release_gil(max(merges.steps - steps, steps - merges.steps))
    while merges.steps > steps:
        undo_step(merges)
    while merges.steps < steps:
        redo_step(merges)
    retake_gil(released)


cdef int roll_back(History* history, Time time) except -1:
    cdef Merges* merges = &history.merges
    cdef int32_t steps = merges.steps
    cdef Ordered clock = time.value
    check_other_type(history.clock.type, time, "time", -1)
    index_backlog(history)
    try:
        undo_until(history, steps_until(merges, clock))
        PyErr_CheckSignals()
    except BaseException:
        return_to_step(merges, steps)
        raise
    if merges.steps and is_after(own_value(merges.latest), clock):
        clock = merges.latest
    if is_after(history.clock.value, clock):
        history.clock = Time(clock, UNTYPED if clock.nearest == -INFINITY else history.clock.type)
    return 0


cdef int undo_until(History* history, int32_t steps) except -1 nogil:
    """The value sets go back first. They catch up by themselves if the steps are made again."""
    cdef PyThreadState* released = release_gil(history.merges.steps - steps)
    cdef int64_t work = 0
    try:
        while history.merges.steps > steps:
            if is_splitting(&history.split):
                continue_split(&history.sets, &history.merges, &history.split)
            elif history.sets.steps > steps:
                start_split(&history.sets, &history.merges, &history.split)
            else:
                undo_step(&history.merges)
            checkpoint(work)
            work += 1
    finally:
        retake_gil(released)
    return 0


cdef int index_long_backlog(History* history) except -1:
    return index_backlog(history)


cdef Thresholds prepare_batch(History* history, Times at) except *:
    check_thresholds(history.clock.type, at)
    if at.type != UNTYPED:
        index_backlog(history)
    return Thresholds(ordered_at(at.values, 0), at.row >= 0)


cdef int find_rows(History* history, Array us, Times at) except -1:
    return find_each(&history.merges, us, prepare_batch(history, at))


cdef int find_each(Merges* merges, Array us, Thresholds at) except -1 nogil:
    cdef PyThreadState* released = release_gil(us.count)
    cdef int64_t row
    try:
        for row in range(us.count):
            us.items[row] = root_at(merges, element_in(merges, "us", us, row), at.items[row * at.stride])
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef Array connected_rows(History* history, Array us, Array vs, Times at):
    cdef Array mask = new_array(us.count, 1)
    compare_each(&history.merges, us, vs, prepare_batch(history, at), <char*>mask.items)
    return mask


cdef int compare_each(Merges* merges, Array us, Array vs, Thresholds at, char* mask) except -1 nogil:
    cdef PyThreadState* released = release_gil(us.count)
    cdef int64_t row
    try:
        for row in range(us.count):
            u, v = element_in(merges, "us", us, row), element_in(merges, "vs", vs, row)
            mask[row] = are_connected(merges, u, v, at.items[row * at.stride])
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef Array members_at(History* history, int32_t element, Time* at):
    cdef Array members = new_integers(0)
    prepare_read(history, at, True)
    cdef int32_t root = root_at(&history.merges, element, at.value)
    list_members(&history.merges, root, step_at(&history.merges, root, at.value), members)
    sort_distinct(members)
    return members


cdef Array labels_at(History* history, Time* at):
    cdef Array labels = new_integers(0)
    prepare_read(history, at, False)
    list_labels(&history.merges, steps_until(&history.merges, at.value), NULL, labels)
    return labels


cdef object joining_time(History* history, int32_t u, int32_t v):
    cdef Time now = Time(ordered_float(INFINITY), UNTYPED)
    if u == v:
        return -INFINITY
    prepare_read(history, &now, True)
    cdef int32_t step = joining_step(&history.merges, u, v)
    return None if step == NO_STEP else ordered_object(step_time(&history.merges, step))


cdef Tally checked_tally(History* history, int32_t element, Time* at) except *:
    if not history.has_values:
        raise ValueError("runs and distinct count values, but this structure was made without values=")
    prepare_read(history, at, True)
    if history.sets.steps < history.merges.steps:
        update_values(history)
    return tally_at(history, element, at.value)
