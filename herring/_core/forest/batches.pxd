# `lca_many`, `distance_many`, and `lca` of many nodes.

from libc.math cimport NAN, isfinite
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, new_integers
from herring._core.base.portable cimport LOOKAHEAD
from herring._core.base.wide cimport Wide
from herring._core.forest.actions cimport Call, Woods, common_ancestor, give_node, measure_path
from herring._core.forest.running cimport Running, settled
from herring._core.forest.stills cimport count_queries, prefetch_still
from herring._core.forest.tour cimport NO_NODE
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.table cimport KeyTable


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


cdef inline object ask_rows(Woods* woods, KeyTable table, Call* call):
    """A stretch of a batch: distances if `integer` is set, and otherwise common ancestors."""
    cdef KeyBatch batch = <KeyBatch>call.found.batch
    cdef int64_t* us = batch.firsts.items
    cdef int64_t* vs = batch.seconds.items
    cdef int64_t row, start = call.found.start, stop = call.found.stop
    cdef bint is_measuring = call.integer
    cdef Array answers = <Array>call.rows, tops = new_integers(0 if is_measuring else stop - start)
    # A forest that is edited meanwhile must not be indexed again for each stretch.
    count_queries(&woods.still, &woods.tour, table.count, stop - start if start else batch.us.count)
    for row in range(start, stop):
        if woods.still.spots != NULL and row + 2 * LOOKAHEAD < stop:
            prefetch_still(&woods.still, us[row + 2 * LOOKAHEAD], us[row + LOOKAHEAD], is_measuring)
            prefetch_still(&woods.still, vs[row + 2 * LOOKAHEAD], vs[row + LOOKAHEAD], is_measuring)
        if is_measuring:
            (<double*>answers.items)[row] = distance_in_row(woods, us[row], vs[row], row)
        else:
            tops.items[row - start] = common_ancestor(woods, us[row], vs[row])
    if not is_measuring:
        table.gather(tops, answers)


cdef inline object ask_lca_of_all(Woods* woods, KeyTable table, Call* call):
    """For one column that is not empty. It is one stretch, since an edit could remove a top."""
    cdef Array nodes = (<KeyBatch>call.found.batch).firsts
    cdef int64_t row, top = nodes.items[0]
    count_queries(&woods.still, &woods.tour, table.count, nodes.count - 1)
    for row in range(1, nodes.count):
        top = NO_NODE if top == NO_NODE else common_ancestor(woods, top, nodes.items[row])
    return give_node(table, top)
