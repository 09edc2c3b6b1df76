# A forest's invariants, checked the slow way, for tests.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.base.key_table cimport KeyTable
from herring._core.forest.actions cimport Woods
from herring._core.forest.brackets cimport COLUMNS, LENGTH, amount_in, closes, home_in
from herring._core.forest.tour cimport Tour, amount_of, node_in, position_of
from herring._core.sequence.checks cimport check_subtree
from herring._core.sequence.edits cimport element_at
from herring._core.sequence.node cimport Stretch


cdef inline int check_woods(Woods* woods, KeyTable table) except -1:
    """Brackets nest, each pair is a live id's, their amounts agree, and their homes are right."""
    cdef Tour* tour = &woods.tour
    cdef Array unclosed = new_integers(0)
    cdef int32_t position
    cdef int64_t node
    cdef int column
    cdef Stretch bracket
    table.check()
    check_subtree(tour.brackets.root, NULL, False, new_integers(0))
    assert tour.brackets.size == 2 * table.live and table.count <= tour.capacity
    for position in range(tour.brackets.size):
        bracket = element_at(&tour.brackets, position)
        node = node_in(tour.homes, bracket.items[0])
        assert node < table.count and table.entries[node].key != NULL
        assert home_in(bracket.items[0])[0] == tour.brackets.finger
        assert position_of(tour, node, closes(bracket.items[0])) == position
        if not closes(bracket.items[0]):
            append_integer(unclosed, node)
            continue
        assert unclosed.count and unclosed.items[unclosed.count - 1] == node
        unclosed.count -= 1
        for column in range(LENGTH, COLUMNS):
            assert amount_in(bracket, column) == amount_of(tour, node, column)
    assert unclosed.count == 0
    if woods.still.spots != NULL:
        assert woods.still.numbers == table.count and woods.still.count == table.live + 1
    return 0
