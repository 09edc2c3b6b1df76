# Totals of a path or a subtree, each rounded once. A node is given by the position of its opening bracket.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.base.double_double cimport DoubleDouble
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport float_bits
from herring._core.forest cimport tour as tours
from herring._core.forest.brackets cimport LENGTH, VALUE
from herring._core.forest.flat cimport amounts_between
from herring._core.forest.sums cimport CheckedSum, is_sure, plus, value_of
from herring._core.forest.tour cimport Tour, list_ancestors


cdef inline Array nodes_between(Tour* tour, int32_t u, int32_t v, bint has_top):
    """From `u` to `v`, which are in one tree. `has_top` says whether their common ancestor is listed."""
    cdef Array up = new_integers(0), down = new_integers(0)
    cdef int32_t top = tours.lca_at(tour, u, v)
    cdef int64_t index
    list_ancestors(tour, u, top, up)
    list_ancestors(tour, v, top, down)
    if has_top:
        append_integer(up, tours.node_at_position(tour, top))
    for index in range(down.count - 1, -1, -1):
        append_integer(up, down.items[index])
    return up


cdef inline DoubleDouble exact_sum(Array amounts) except *:
    """For the bits of floats. Only floats need this: sums of integers are exact."""
    from math import fsum

    try:
        return DoubleDouble(fsum(memoryview(amounts).cast("d")), 0)
    except OverflowError:
        raise OverflowError("the sum is too large for a float, or a partial sum is") from None


cdef inline DoubleDouble add_amounts(Tour* tour, Array nodes, int column) except *:
    """It uses the nodes up."""
    cdef int64_t index
    for index in range(nodes.count):
        nodes.items[index] = float_bits(tours.amount_of(tour, nodes.items[index], column))
        checkpoint(index)
    return exact_sum(nodes)


cdef inline DoubleDouble path_length(Tour* tour, int32_t u, int32_t v) except *:
    """For two nodes in one tree."""
    cdef CheckedSum total
    tours.measure_between(tour, u, v, &total)
    return value_of(total) if is_sure(total) else add_amounts(tour, nodes_between(tour, u, v, False), LENGTH)


cdef inline DoubleDouble path_value(Tour* tour, int32_t u, int32_t v, int32_t top) except *:
    up, down = tours.values_of(tour, top, u + 1), tours.values_of(tour, top + 1, v + 1)
    cdef CheckedSum total = plus(up.path_value, down.path_value)
    return value_of(total) if is_sure(total) else add_amounts(tour, nodes_between(tour, u, v, True), VALUE)


cdef inline DoubleDouble subtree_value(Tour* tour, int32_t start, int32_t stop) except *:
    cdef CheckedSum total = plus(tours.values_of(tour, start, stop).value, CheckedSum(0, 0, 0))
    if is_sure(total):
        return value_of(total)
    return exact_sum(amounts_between(tour, start, stop, VALUE))
