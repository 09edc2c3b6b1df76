# Common ancestors and distances: from the LCA index if it is there, and otherwise from the tour.

from cpython.pystate cimport PyThreadState
from libc.math cimport NAN
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.base.double_double cimport DoubleDouble
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.portable cimport LOOKAHEAD, float_bits
from herring._core.forest.flat cimport FlatForest
from herring._core.forest.lca_cache cimport cached_distance, cached_lca, has_lca_index, prefetch_cached
from herring._core.forest.paths cimport path_length
from herring._core.forest.sums cimport CheckedSum, is_sure
from herring._core.forest.tour cimport OPENING, Tour, lca_at, measure_between, node_at_position, position_of


cdef inline int64_t common_ancestor(Tour* tour, FlatForest flat, int64_t u, int64_t v) noexcept nogil:
    if has_lca_index(flat):
        return cached_lca(flat, u, v)
    return node_at_position(tour, lca_at(tour, position_of(tour, u, OPENING), position_of(tour, v, OPENING)))


cdef inline bint measure_path(
    Tour* tour, FlatForest flat, int64_t u, int64_t v, CheckedSum* path
) noexcept nogil:
    """False across trees."""
    if has_lca_index(flat):
        return cached_distance(flat, u, v, path)
    return measure_between(tour, position_of(tour, u, OPENING), position_of(tour, v, OPENING), path)


cdef inline DoubleDouble sure_length(Tour* tour, int64_t u, int64_t v) except *:
    return path_length(tour, position_of(tour, u, OPENING), position_of(tour, v, OPENING))


cdef inline double distance_in_row(Tour* tour, CheckedSum path, int64_t row) except? -1 nogil:
    if path.low and not tour.has_float_lengths:
        with gil:
            raise OverflowError(
                f"a float would round the distance between us[{row}] and vs[{row}]: use distance"
            )
    return path.high


cdef inline int answer_rows(
    Tour* tour, FlatForest flat, Array us, Array vs, Array unsure
) except -1 nogil:
    """Each of `us` gives way to the common ancestor; or unless `unsure` is None, to the distance's bits.

    That gets the rows that it could not measure, which stay as they were.
    """
    cdef bint is_measuring = unsure is not None
    cdef PyThreadState* released = release_gil(us.count)
    cdef CheckedSum path
    cdef int64_t row, ahead
    try:
        for row in range(us.count):
            ahead = row + LOOKAHEAD
            if has_lca_index(flat) and ahead + LOOKAHEAD < us.count:
                prefetch_cached(flat, us.items[ahead + LOOKAHEAD], us.items[ahead], is_measuring)
                prefetch_cached(flat, vs.items[ahead + LOOKAHEAD], vs.items[ahead], is_measuring)
            if not is_measuring:
                us.items[row] = common_ancestor(tour, flat, us.items[row], vs.items[row])
            elif not measure_path(tour, flat, us.items[row], vs.items[row], &path):
                us.items[row] = float_bits(NAN)
            elif is_sure(path):
                us.items[row] = float_bits(distance_in_row(tour, path, row))
            else:
                append_integer(unsure, row)
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef inline int measure_rows(Tour* tour, FlatForest flat, Array us, Array vs) except -1:
    cdef Array unsure = new_integers(0)
    cdef int64_t index, row
    answer_rows(tour, flat, us, vs, unsure)
    for index in range(unsure.count):
        row = unsure.items[index]
        us.items[row] = float_bits(sure_length(tour, us.items[row], vs.items[row]).high)
        checkpoint(index)
    return 0
