# `lca_many`, `distance_many`, and `lca` of many nodes.

cimport cython
from cpython.object cimport PyObject
from libc.math cimport NAN, isfinite
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport SIGNAL_INTERVAL, allow_interrupt
from herring._core.base.arrays cimport Array, append_reference
from herring._core.base.key_batch cimport KeyBatch
from herring._core.base.key_table cimport KeyEntry, KeyTable, key_at
from herring._core.base.portable cimport LOOKAHEAD
from herring._core.base.wide cimport Wide
from herring._core.forest.actions cimport Woods, common_ancestor, measure_path
from herring._core.forest.running cimport Running, settled
from herring._core.forest.stills cimport count_queries, prefetch_still
from herring._core.forest.tour cimport NO_NODE


cdef inline double distance_in_row(Woods* woods, int64_t u, int64_t v, int64_t row) except? -1:
    cdef Running path
    if not measure_path(woods, u, v, &path):
        return NAN
    cdef Wide distance = settled(path)
    if not isfinite(distance.high):
        raise OverflowError(f"the distance between us[{row}] and vs[{row}] is too large for a float")
    if distance.low and not woods.tour.has_float_lengths:
        raise OverflowError(f"a float would round the distance between us[{row}] and vs[{row}]: use distance")
    return distance.high


cdef inline int answer_rows(
    Woods* woods, KeyBatch batch, int64_t start, int64_t stop, Array answers
) except -1:
    """Common ancestors if `answers` holds references, and otherwise distances."""
    cdef int64_t* us = batch.firsts.items
    cdef int64_t* vs = batch.seconds.items
    cdef int64_t tops[SIGNAL_INTERVAL]
    cdef bint is_measuring = not answers.holds_references
    cdef int64_t row
    for row in range(start, stop):
        if woods.still.spots != NULL and row + 2 * LOOKAHEAD < stop:
            prefetch_still(&woods.still, us[row + 2 * LOOKAHEAD], us[row + LOOKAHEAD], is_measuring)
            prefetch_still(&woods.still, vs[row + 2 * LOOKAHEAD], vs[row + LOOKAHEAD], is_measuring)
        if is_measuring:
            (<double*>answers.items)[row] = distance_in_row(woods, us[row], vs[row], row)
        else:
            tops[row - start] = common_ancestor(woods, us[row], vs[row])
    return 0 if is_measuring else append_tops(batch.table, tops, stop - start, answers)


cdef inline int append_tops(KeyTable table, const int64_t* tops, int64_t count, Array answers) except -1:
    cdef int64_t row
    for row in range(count):
        append_reference(answers, <PyObject*>None if tops[row] == NO_NODE else table.entries[tops[row]].key)
    return 0


cdef inline bint are_rows_live(KeyBatch batch, int64_t start, int64_t stop) noexcept:
    """Looks at these rows alone, where `is_current` would look at all of them after each removal."""
    cdef KeyEntry* entries = batch.table.entries
    cdef int64_t row
    if batch.gaps != batch.table.count - batch.table.live:
        for row in range(start, stop):
            if entries[batch.firsts.items[row]].key == NULL or entries[batch.seconds.items[row]].key == NULL:
                batch.is_lost = True
                return False
    return True


cdef inline object lca_of_all(Woods* woods, KeyBatch batch):
    """For one column that is not empty. It holds the lock throughout, since an edit could remove a top."""
    cdef int64_t row, top
    while True:
        with cython.critical_section(batch.table.owner):
            if batch.is_current():
                count_queries(&woods.still, &woods.tour, batch.table.count, batch.us.count - 1)
                top = batch.firsts.items[0]
                for row in range(1, batch.us.count):
                    top = common_ancestor(woods, top, batch.firsts.items[row])
                    if top == NO_NODE:
                        return None
                return key_at(batch.table, top)
        batch.refresh()


cdef inline int answer_batch(Woods* woods, KeyBatch batch, Array answers) except -1:
    """A stretch of rows at a time. In between, signal handlers and other threads may edit."""
    cdef int64_t stop, start = 0
    while start < batch.us.count:
        stop = min(start + SIGNAL_INTERVAL, batch.us.count)
        with cython.critical_section(batch.table.owner):
            if are_rows_live(batch, start, stop):
                # A forest that is edited meanwhile must not be indexed again for each stretch.
                queries = stop - start if start else batch.us.count
                count_queries(&woods.still, &woods.tour, batch.table.count, queries)
                answer_rows(woods, batch, start, stop, answers)
                start = stop
        if start < stop:
            batch.refresh()
        allow_interrupt(start - 1)
    return 0
