"""A forest's invariants, checked the slow way, for tests."""

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.forest.brackets cimport COLUMNS, LENGTH, amount_in, closes, pointer_in, token_at
from herring._core.forest.flat cimport FlatForest, flatten_whole
from herring._core.forest.lca_cache cimport has_lca_index
from herring._core.forest.queries cimport ForestQueries
from herring._core.forest.tour cimport Tour, amount_of, node_in, position_of
from herring._core.keys.keyed cimport lock, unlock
from herring._core.keys.table cimport KeyTable, is_live
from herring._core.sequence.checks cimport check_sequence
from herring._core.sequence.tracked cimport block_at, element_at, length_of


def check_forest(ForestQueries forest not None):
    lock(forest)
    try:
        check_tour(&forest.tour, forest.table)
        if forest.flat is not None:
            check_flat(forest.flat, flatten_whole(&forest.tour))
        return has_lca_index(forest.flat)
    finally:
        unlock(forest)


cdef int check_flat(FlatForest kept, FlatForest fresh) except -1:
    assert bytes(kept.nodes) == bytes(fresh.nodes) and bytes(kept.parents) == bytes(fresh.parents)
    assert kept.places.count == fresh.places.count
    return 0


cdef int check_tour(Tour* tour, KeyTable table) except -1:
    """Brackets nest, each pair is a live id's, their amounts agree, and their leaf pointers are right."""
    cdef Array unclosed = new_integers(0)
    cdef int32_t position
    cdef int64_t node, token
    cdef int column
    table.check()
    check_sequence(&tour.brackets)
    assert length_of(&tour.brackets) == 2 * table.live and table.count <= tour.capacity
    for position in range(length_of(&tour.brackets)):
        bracket = element_at(&tour.brackets, position)
        token = token_at(bracket, 0)
        node = node_in(tour.pointers, token)
        assert node < table.count and is_live(table, node)
        assert pointer_in(token)[0] == block_at(&tour.brackets, position)
        assert position_of(tour, node, closes(token)) == position
        if not closes(token):
            append_integer(unclosed, node)
            continue
        assert unclosed.count and unclosed.items[unclosed.count - 1] == node
        unclosed.count -= 1
        for column in range(LENGTH, COLUMNS):
            assert amount_in(bracket, column) == amount_of(tour, node, column)
    assert unclosed.count == 0
    return 0
