# What Forest's batches do under the lock, once their ids have been found.

from libc.math cimport NAN, isfinite
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, new_array, new_integers
from herring._core.base.portable cimport LOOKAHEAD
from herring._core.base.double_double cimport DoubleDouble
from herring._core.forest cimport lca_cache
from herring._core.forest cimport tour as tours
from herring._core.forest.actions cimport (
    Call,
    Woods,
    common_ancestor,
    count_queries,
    give_node,
    give_nodes,
    measure_path,
    nodes_in,
    try_again,
    watch_for,
)
from herring._core.forest.batch_moves cimport Refusal, move_all
from herring._core.forest.path_sums cimport PathSum, path_total
from herring._core.forest.virtual_tree cimport list_covering, list_spanned
from herring._core.forest.batch_queries cimport ancestors_at, are_ancestors, depths_of
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.lookups cimport firsts_of, seconds_of
from herring._core.keys.table cimport KeyTable


cdef inline double distance_in_row(Woods* woods, int64_t u, int64_t v, int64_t row) except? -1:
    cdef PathSum path
    if not measure_path(woods, u, v, &path):
        return NAN
    cdef DoubleDouble distance = path_total(path)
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
    if not count_queries(woods, table, call, stop - start if start else batch.us.count):
        return try_again(call)
    for row in range(start, stop):
        if woods.cache.preorder != NULL and row + 2 * LOOKAHEAD < stop:
            lca_cache.prefetch_cached(&woods.cache, us[row + 2 * LOOKAHEAD], us[row + LOOKAHEAD], is_measuring)
            lca_cache.prefetch_cached(&woods.cache, vs[row + 2 * LOOKAHEAD], vs[row + LOOKAHEAD], is_measuring)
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
    if not count_queries(woods, table, call, nodes.count - 1):
        return try_again(call)
    for row in range(1, nodes.count):
        top = top if top == tours.NO_NODE else common_ancestor(woods, top, nodes.items[row])
    return give_node(table, top)


cdef inline object ask_depths(Woods* woods, KeyTable _table, Call* call):
    depths = depths_of(&woods.tour, firsts_of(call.found), watch_for(woods, call))
    return try_again(call) if depths is None else depths


cdef inline object ask_are_ancestors(Woods* woods, KeyTable _table, Call* call):
    mask = are_ancestors(&woods.tour, firsts_of(call.found), seconds_of(call.found), watch_for(woods, call))
    return try_again(call) if mask is None else mask


cdef inline object ask_ancestors_at(Woods* woods, KeyTable table, Call* call):
    """Some ids, and each row's place among them. `integer` is the depth."""
    cdef Array tops = new_integers(0)
    places = ancestors_at(&woods.tour, firsts_of(call.found), call.integer, tops, watch_for(woods, call))
    return try_again(call) if places is None else (give_nodes(table, tops), places)


cdef inline object ask_covering(Woods* woods, KeyTable table, Call* call):
    """Some lines' ids, those lines, and each row's place among them."""
    cdef Array flat = new_array(0, sizeof(tours.FlatNode))
    places = list_covering(&woods.tour, firsts_of(call.found), flat, watch_for(woods, call))
    return try_again(call) if places is None else (give_nodes(table, nodes_in(flat)), flat, places)


cdef inline object ask_spanned(Woods* woods, KeyTable table, Call* call):
    """The arguments for `payload_of`."""
    cdef tours.Tour* tour = &woods.tour
    flat = list_spanned(tour, firsts_of(call.found), watch_for(woods, call))
    if flat is None:
        return try_again(call)
    return give_nodes(table, nodes_in(flat)), flat, tour.has_float_lengths, tour.has_float_values


cdef inline object do_move_many(Woods* woods, KeyTable _table, Call* call):
    """Returns None, or a Refusal's two rows."""
    cdef Refusal refusal = Refusal(-1, -1)
    cdef Array nodes = firsts_of(call.found), parents = seconds_of(call.found)
    if not move_all(&woods.tour, nodes, parents, &refusal, watch_for(woods, call)):
        return try_again(call)
    if refusal.row >= 0:
        return refusal.row, refusal.earlier
    lca_cache.drop_cache(&woods.cache)
